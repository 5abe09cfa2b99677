#include "controller/providers/clusterapi/clusterapi.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "controller/providers/clusterapi/discovery.hpp"
#include "controller/providers/clusterapi/mirror.hpp"
#include "controller/providers/clusterapi/scaler.hpp"
#include "core/model/error.hpp"
#include "io/log/log.hpp"
#include "io/os/file.hpp"

namespace stepdown::capi {
namespace {

constexpr Duration kUpkeepInterval = 1s;
constexpr Duration kTemplateLifetime = 1min;

std::unique_ptr<kube::Client> separate_client(const ProviderSettings& settings, bool authoritative) {
  if (settings.cloud_config.empty() && !authoritative) return nullptr;
  return std::make_unique<kube::Client>(kube::load_config({.kubeconfig = settings.cloud_config}), settings.rate_limit);
}

// Our pods must not buy machines for another cluster.
std::optional<std::string> mixture_in(const std::vector<Fleet>& fleets) {
  std::set<std::string> clusters;
  for (const Fleet& fleet : fleets) {
    if (!fleet.scalable->cluster.empty()) clusters.insert(fleet.scalable->ref.ns + "/" + fleet.scalable->cluster);
  }
  if (clusters.size() < 2) return std::nullopt;
  return fmt::format(
      "the node groups belong to several clusters ({}), so none is scaled: choose one with "
      "--node-group-auto-discovery=clusterapi:namespace=N,clusterName=C",
      fmt::join(clusters, ", "));
}

class ClusterApi final : public Provider {
 public:
  ClusterApi(const ProviderSettings& settings, bool authoritative)
      : discovery_(settings.auto_discovery),
        cluster_name_(settings.cluster_name),
        scan_interval_(std::max(settings.scan_interval, kUpkeepInterval)),
        separate_client_(separate_client(settings, authoritative)),
        client_(separate_client_ ? *separate_client_ : settings.cluster),
        may_write_(settings.may_write),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  [[nodiscard]] std::shared_ptr<const CloudView> view() const override {
    const auto staleness = described_ ? mirror_->staleness() : std::nullopt;
    const std::vector<Fleet> fleets = staleness ? managed() : std::vector<Fleet>{};
    const std::scoped_lock lock{mutex_};
    if (!staleness || mixture_in(fleets)) return last_view_;
    CloudView view{
        .as_of = steady_now() - *staleness, .cluster = cluster_name_, .gpu_label = "cluster-api/accelerator"};
    for (const Fleet& fleet : fleets) view.groups.push_back(group_for(fleet));
    return last_view_ = std::make_shared<const CloudView>(std::move(view));
  }

  void take_over(std::stop_token stop) override {
    if (!connected_ || !mirror_->staleness()) throw Error("Cluster API's objects have not been read yet");
    tidy(managed(), stop);
    acting_ = true;
  }

  [[nodiscard]] Outcome execute(const CloudCommand& command, std::stop_token stop) override {
    if (std::holds_alternative<CreateGroup>(command) || std::holds_alternative<DeleteGroup>(command)) {
      return unsupported_command();
    }
    for (const Fleet& fleet : connected_ ? managed() : std::vector<Fleet>{}) {
      const Ref& group = fleet.scalable->ref;
      if (group.str() != group_of(command).str()) continue;
      if (const auto* resize = std::get_if<Resize>(&command)) return scaler_->resize(group, *resize, stop);
      const auto& deletion = std::get<DeleteInstance>(command);
      return scaler_->remove(group, deletion, registration_in_view(deletion), stop);
    }
    return outcome::Outdated{};
  }

 private:
  struct Template {
    NodeTraits traits;
    Steady::time_point asked;
    std::string fault;
  };

  [[nodiscard]] std::vector<Fleet> managed() const {
    Inventory inventory = mirror_->inventory();
    {
      const std::scoped_lock lock{mutex_};
      inventory.clusters = clusters_;
    }
    std::vector<Fleet> fleets = group_machines(inventory);
    std::erase_if(fleets, [&](const Fleet& fleet) {
      return fleet.scalable->max == 0 || fleet.scalable->deleting || !discovery_.selects(*fleet.scalable);
    });
    return fleets;
  }

  [[nodiscard]] Template template_of(const Scalable& scalable) const {
    const auto known = scalable.machine_template ? templates_.find(*scalable.machine_template) : templates_.end();
    return known != templates_.end() ? known->second : Template{};
  }

  [[nodiscard]] NodeGroup group_for(const Fleet& fleet) const {
    const Scalable& scalable = *fleet.scalable;
    NodeGroup group = node_group_of(fleet);
    group.template_node = template_node_of(scalable, template_of(scalable).traits, default_arch_);
    group.describes_taints = group.template_node && scalable.traits.states_taints;
    // Every change of replicas unsettles a group for a moment, and that should not restart its nodes' timers.
    const auto unsettled = unsettled_since_.find(scalable.ref);
    if (!group.cannot_remove && unsettled != unsettled_since_.end() && since(unsettled->second) > 3 * scan_interval_) {
      group.cannot_remove =
          fmt::format("it has {} machines for {} replicas", scalable.replicas + fleet.surplus, scalable.replicas);
    }
    return group;
  }

  [[nodiscard]] Registration registration_in_view(const DeleteInstance& deletion) const {
    const std::scoped_lock lock{mutex_};
    if (!last_view_) return Registration::Unknown;
    const auto group = std::ranges::find(last_view_->groups, deletion.group, &NodeGroup::id);
    if (group == last_view_->groups.end()) return Registration::Unknown;
    const auto instance = std::ranges::find(group->instances, deletion.instance, &Instance::id);
    return instance != group->instances.end() ? instance->registration : Registration::Unknown;
  }

  void run(const std::stop_token& stop) {
    std::set<std::string> reported;
    do {
      std::set<std::string> problems;
      try {
        if (!connected_) connect(stop);
        while (!mirror_->staleness() && sleep_for(stop, 20ms)) continue;
        const std::vector<Fleet> fleets = managed();
        note_unsettled(fleets);
        read_templates(fleets, stop);
        read_clusters(fleets, stop);
        described_ = true;
        problems = problems_with(fleets);
        if (acting_ && may_write_()) tidy(fleets, stop);
      } catch (const Error& error) {
        problems.insert(error.what());
      }
      for (const std::string& problem : problems) {
        if (!reported.contains(problem) && !stop.stop_requested()) log::warn("Cluster API: {}", problem);
      }
      reported = std::move(problems);
    } while (sleep_for(stop, kUpkeepInterval));
  }

  void connect(const std::stop_token& stop) {
    const std::string api_group = environment("CAPI_GROUP");
    management_.emplace(client_, api_group.empty() ? "cluster.x-k8s.io" : api_group, environment("CAPI_VERSION"), stop);
    mirror_.emplace(*management_, discovery_.namespaces());
    scaler_.emplace(*management_, may_write_);
    connected_ = true;
  }

  void read_templates(const std::vector<Fleet>& fleets, const std::stop_token& stop) {
    std::map<TemplateRef, Template> fresh;
    for (const Fleet& fleet : fleets) {
      const auto& ref = fleet.scalable->machine_template;
      if (!ref || fresh.contains(*ref)) continue;
      Template& entry = fresh[*ref] = template_of(*fleet.scalable);
      if (templates_.contains(*ref) && since(entry.asked) < kTemplateLifetime) continue;
      try {
        entry = {management_->read(*ref, stop), Steady::now()};
      } catch (const Error& error) {
        entry = {entry.traits, Steady::now(), error.what()};
      }
    }
    const std::scoped_lock lock{mutex_};
    templates_ = std::move(fresh);
  }

  // A watch would need the right to list every Cluster. A write reads its own again.
  void read_clusters(const std::vector<Fleet>& fleets, const std::stop_token& stop) {
    if (!clusters_asked_.empty() && since(clusters_read_) < scan_interval_) return;
    clusters_read_ = Steady::now();
    Clusters fresh;
    std::set<Clusters::key_type> asked;
    for (const Fleet& fleet : fleets) {
      const Clusters::key_type name{fleet.scalable->ref.ns, fleet.scalable->cluster};
      if (asked.contains(name)) continue;
      asked.insert(name);
      if (auto cluster = management_->cluster_of(*fleet.scalable, stop)) fresh[name] = std::move(*cluster);
    }
    clusters_asked_ = std::move(asked);
    const std::scoped_lock lock{mutex_};
    clusters_ = std::move(fresh);
  }

  void note_unsettled(const std::vector<Fleet>& fleets) {
    const std::scoped_lock lock{mutex_};
    const auto before = std::exchange(unsettled_since_, {});
    for (const Fleet& fleet : fleets) {
      const auto known = before.find(fleet.scalable->ref);
      if (!fleet.settled())
        unsettled_since_[fleet.scalable->ref] = known != before.end() ? known->second : Steady::now();
    }
  }

  [[nodiscard]] std::set<std::string> problems_with(const std::vector<Fleet>& fleets) const {
    std::set<std::string> problems;
    if (const auto mixture = mixture_in(fleets)) problems.insert(*mixture);
    if (fleets.empty()) problems.insert("found no node group: none that discovery selects has a max-size annotation");
    for (const auto& scalable : mirror_->inventory().scalables) {
      if (scalable->fault.empty() || scalable->owner || !discovery_.selects(*scalable)) continue;
      problems.insert(fmt::format("{}: {}", scalable->ref.str(), scalable->fault));
    }
    for (const auto& [ns, name] : clusters_asked_) {
      if (clusters_.contains({ns, name})) continue;
      problems.insert(fmt::format("cannot get the Cluster {}/{}, so its pause and its topology go unseen", ns, name));
    }
    for (const Fleet& fleet : fleets) {
      const Scalable& scalable = *fleet.scalable;
      if (scalable.mark_effect == MarkEffect::None) {
        problems.insert(fmt::format("{} will not be shrunk: {}", scalable.ref.str(), fleet.cannot_remove().value()));
      }
      const Template known = template_of(scalable);
      if (scalable.min > 0 || !scalable.fault.empty() || template_node_of(scalable, known.traits, default_arch_))
        continue;
      problems.insert(fmt::format("{} may not be able to grow from zero: {}", scalable.ref.str(),
                                  known.fault.empty() ? "nothing states its cpu and memory" : known.fault));
    }
    return problems;
  }

  void tidy(const std::vector<Fleet>& fleets, const std::stop_token& stop) {
    for (const Fleet& fleet : fleets) {
      if (!fleet.stale_marks().empty()) scaler_->tidy(fleet.scalable->ref, stop);
    }
  }

  const Discovery discovery_;
  const Symbol cluster_name_;
  const Duration scan_interval_;
  const std::string default_arch_ = environment("CAPI_SCALE_ZERO_DEFAULT_ARCH");
  const std::unique_ptr<kube::Client> separate_client_;
  const kube::Client& client_;
  const std::function<bool()> may_write_;

  // Our thread sets these three once, and then `connected_`.
  std::optional<Management> management_;
  std::optional<Mirror> mirror_;
  std::optional<Scaler> scaler_;
  std::atomic<bool> connected_ = false;
  std::atomic<bool> described_ = false;  // templates and Clusters have been read once
  std::atomic<bool> acting_ = false;
  std::set<Clusters::key_type> clusters_asked_;
  Steady::time_point clusters_read_;

  mutable std::mutex mutex_;
  // Only our thread writes these three, so that thread may read them without the lock.
  std::map<TemplateRef, Template> templates_;
  Clusters clusters_;
  std::map<Ref, Steady::time_point> unsettled_since_;
  mutable std::shared_ptr<const CloudView> last_view_;
  std::jthread thread_;
};

}  // namespace

ProviderKind provider_kind() {
  const auto authoritative = std::make_shared<bool>(false);
  const auto make = [authoritative](const ProviderSettings& settings) {
    if (!settings.nodes.empty()) {
      throw Error("--nodes does not apply to clusterapi, whose groups are annotated with their sizes");
    }
    return std::make_unique<ClusterApi>(settings, *authoritative);
  };
  return {.name = "clusterapi",
          .flags = {{"clusterapi-cloud-config-authoritative", authoritative.get(),
                     "Never look for Cluster API's objects in the cluster of --kubeconfig."}},
          .make = make};
}

}  // namespace stepdown::capi
