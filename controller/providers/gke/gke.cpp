#include "controller/providers/gke/gke.hpp"

#include <algorithm>

#include "controller/providers/cloud/polling.hpp"
#include "controller/providers/gke/container.hpp"
#include "controller/providers/gke/offers.hpp"
#include "controller/providers/gke/pool_request.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown::gke {
namespace {

class GkeCloud final : public Cloud {
 public:
  explicit GkeCloud(const ProviderSettings& settings)
      : autoprovisioning_(settings.autoprovisioning),
        account_(settings.cloud_config),
        compute_(account_, settings.may_write),
        container_(account_, settings),
        offers_(compute_, autoprovisioning_.machine_types) {
    if (!settings.auto_discovery.empty()) {
      throw Error("the gke provider takes no --node-group-auto-discovery: name pools with --nodes=MIN:MAX:POOL");
    }
    for (const std::string& text : settings.nodes) named_.push_back(parse_node_range(text));
  }

  CloudView read(const std::stop_token& stop) override {
    const Cluster cluster = container_.cluster(stop);
    advise(cluster);
    std::vector<gce::ChosenMig> chosen;
    for (const Pool& pool : cluster.pools) std::ranges::copy(groups_of(pool, named_), std::back_inserter(chosen));

    CloudView view = migs_.read(chosen, {}, stop);
    view.limits = cluster.limits;
    for (const Pool& pool : cluster.pools) {
      // Its creation failed. As an empty group that cannot grow, it is deleted in time.
      if (pool.ours && pool.settled && pool.migs.empty())
        view.groups.push_back({.id = pool.name, .autoprovisioned = true});
    }
    if (may_add_to(cluster)) {
      view.catalog = std::make_shared<const PoolCatalog>(
          PoolCatalog{offers_.in(container_.project(stop), cluster.zones, stop), cluster.defaults.disk_gib * kGiB});
    }
    return view;
  }

  Outcome apply(const CloudCommand& command, const std::stop_token& stop) override {
    return match(
        command, [&](const Resize& resize) { return migs_.resize(resize, stop); },
        [&](const DeleteInstance& deletion) { return migs_.delete_instance(deletion, stop); },
        [&](const CreateGroup& creation) { return create_pool(*creation.template_node, stop); },
        [&](const DeleteGroup& deletion) { return delete_pool(deletion.group.str(), stop); });
  }

 private:
  [[nodiscard]] bool may_add_to(const Cluster& cluster) const {
    return autoprovisioning_.enabled &&
           std::ranges::count_if(cluster.pools, &Pool::ours) < autoprovisioning_.max_groups;
  }

  void advise(const Cluster& cluster) {
    for (const Pool& pool : cluster.pools) {
      if (pool.autoscaling && !groups_of(pool, named_).empty()) {
        warnings_.give(
            fmt::format("GKE's own autoscaler also scales the pool {0}, and evicts builds: turn it off there, and pass "
                        "--nodes=MIN:MAX:{0}",
                        pool.name));
      }
    }
    for (const NodeRange& bounds : named_) {
      if (cluster.find(bounds.name) == nullptr) {
        warnings_.give(fmt::format("the cluster has no node pool {}", bounds.name));
      }
    }
  }

  Outcome create_pool(const Node& template_node, const std::stop_token& stop) {
    const Cluster cluster = container_.cluster(stop);
    const std::string& name = template_node.name.str();
    if (cluster.find(name) != nullptr) {  // asked for before a restart
      container_.await_pool(name, stop);
    } else if (may_add_to(cluster)) {
      container_.create_pool(name, pool_request(template_node, cluster.defaults), stop);
    } else {
      return outcome::Outdated{};
    }
    return outcome::Done{};
  }

  Outcome delete_pool(const std::string& name, const std::stop_token& stop) {
    const Cluster cluster = container_.cluster(stop);
    const Pool* pool = cluster.find(name);
    if (pool == nullptr || !pool->settled) return outcome::Done{};
    const auto in_use = [&](const gce::MigName& mig) {
      return compute_.mig(mig, stop).target > 0 || !compute_.instances(mig, stop).empty();
    };
    if (!pool->ours || std::ranges::any_of(pool->migs, in_use)) return outcome::Outdated{};
    container_.delete_pool(name, stop);
    return outcome::Done{};
  }

  Autoprovisioning autoprovisioning_;
  std::vector<NodeRange> named_;
  gce::Account account_;
  gce::Compute compute_;
  gce::Migs migs_{compute_};
  Container container_;
  Offers offers_;
  OneTimeWarnings warnings_;
};

}  // namespace

std::unique_ptr<Provider> make_provider(const ProviderSettings& settings) {
  return poll(std::make_unique<GkeCloud>(settings), settings.scan_interval);
}

}  // namespace stepdown::gke
