#include "controller/providers/gke/gke.hpp"

#include <algorithm>

#include "controller/providers/cloud/polling.hpp"
#include "controller/providers/gce/gce.hpp"
#include "controller/providers/gke/container.hpp"
#include "controller/providers/gke/flags.hpp"
#include "controller/providers/gke/offers.hpp"
#include "controller/providers/gke/pool_request.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown::gke {
namespace {

class GkeCloud final : public Cloud {
 public:
  GkeCloud(const ProviderSettings& settings, const Flags& flags)
      : flags_(flags),
        dry_run_(settings.dry_run),
        account_(settings.cloud_config),
        compute_(account_, settings.may_write),
        container_(account_, settings, flags.regional),
        offers_(compute_, flags.machine_types) {
    if (!settings.auto_discovery.empty()) {
      throw Error("the gke provider takes no --node-group-auto-discovery: name pools with --nodes=MIN:MAX:POOL");
    }
    for (const std::string& text : settings.nodes) named_.push_back(parse_node_range(text));
  }

  CloudView read(const std::stop_token& stop) override {
    const Cluster cluster = container_.cluster(stop);
    advise(cluster);
    CloudView view = migs_.read(chosen_in(cluster), {}, stop);
    view.cluster = cluster.name;
    view.limits = cluster.limits;
    for (const Pool& pool : cluster.pools) {
      // Its creation failed. As an empty group that cannot grow, it is deleted in time.
      if (pool.ours && pool.settled && pool.migs.empty())
        view.groups.push_back({.id = pool.name, .autoprovisioned = true});
    }
    for (NodeGroup& group : view.groups) group.cluster = view.cluster;
    if (may_add_to(cluster)) {
      view.catalog = std::make_shared<const GkeCatalog>(offers_.in(container_.project(stop), cluster.zones, stop),
                                                        cluster.defaults.node);
    }
    return view;
  }

  Outcome apply(const CloudCommand& command, const std::stop_token& stop) override {
    return match(
        command, [&](const Resize& change) { return resize(change, stop); },
        [&](const DeleteInstance& deletion) { return delete_instance(deletion, stop); },
        [&](const CreateGroup& creation) { return create_pool(*creation.template_node, stop); },
        [&](const DeleteGroup& deletion) { return delete_pool(deletion.group.str(), stop); });
  }

 private:
  [[nodiscard]] std::vector<gce::ChosenMig> chosen_in(const Cluster& cluster) const {
    std::vector<gce::ChosenMig> chosen;
    for (const Pool& pool : cluster.pools)
      std::ranges::move(groups_of(pool, named_, dry_run_), std::back_inserter(chosen));
    return chosen;
  }

  // An upgrade may have begun since the last view, or GKE's autoscaler been turned on.
  std::optional<gce::ChosenMig> read_again(const Symbol& group, const std::stop_token& stop) {
    const std::vector<gce::ChosenMig> chosen = chosen_in(container_.cluster(stop));
    const auto found = std::ranges::find(chosen, group, &gce::ChosenMig::id);
    return found != chosen.end() ? std::optional{*found} : std::nullopt;
  }

  Outcome resize(const Resize& command, const std::stop_token& stop) {
    const auto group = read_again(command.group, stop);
    if (!group || (command.to > command.from ? group->cannot_grow : group->cannot_remove)) return outcome::Outdated{};
    return migs_.resize(command, stop);
  }

  Outcome delete_instance(const DeleteInstance& command, const std::stop_token& stop) {
    const Deadline send_by = Steady::now() + kMaxDeletionDelay;
    const auto group = read_again(command.group, stop);
    if (!group || group->cannot_remove) return outcome::Outdated{};
    return migs_.delete_instance(command, send_by, stop);
  }

  [[nodiscard]] bool may_add_to(const Cluster& cluster) const {
    return flags_.autoprovisioning && std::ranges::count_if(cluster.pools, &Pool::ours) < flags_.max_autoprovisioned;
  }

  void advise(const Cluster& cluster) {
    for (const Pool& pool : cluster.pools) {
      if (pool.autoscaling && !groups_of(pool, named_).empty()) {
        warnings_.give(
            fmt::format("GKE's own autoscaler scales the pool {0}, so stepdown will not: turn it off there, and pass "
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
    if (!pool->ours || pool->updating || pool->autoscaling || std::ranges::any_of(pool->migs, in_use))
      return outcome::Outdated{};
    container_.delete_pool(name, stop);
    return outcome::Done{};
  }

  Flags flags_;
  bool dry_run_;
  std::vector<NodeRange> named_;
  gce::Account account_;
  gce::Compute compute_;
  gce::Migs migs_{compute_};
  Container container_;
  Offers offers_;
  OneTimeWarnings warnings_;
};

}  // namespace

ProviderKind provider_kind() {
  const auto flags = std::make_shared<Flags>();
  const auto make = [flags](const ProviderSettings& settings) {
    return poll(std::make_unique<GkeCloud>(settings, *flags), settings.scan_interval);
  };
  return {
      .name = "gke",
      .flags = {gce::regional_flag(flags->regional),
                {"node-autoprovisioning-enabled", &flags->autoprovisioning, "Make node pools for pending pods.", true},
                {"max-autoprovisioned-node-group-count", &flags->max_autoprovisioned, "The most such pools at once."},
                {"autoprovisioning-machine-types", &flags->machine_types,
                 "The machine types that such a pool may have"}},
      .make = make,
      .platform_holds_lease = true};
}

}  // namespace stepdown::gke
