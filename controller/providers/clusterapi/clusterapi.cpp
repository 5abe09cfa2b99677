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

namespace stepdown {
namespace capi {
namespace {

constexpr Duration kUpkeepInterval = 1s;
constexpr Duration kTemplateLifetime = 1min;

std::unique_ptr<kube::Client> separate_client(const ProviderSettings& settings) {
  if (settings.cloud_config.empty() && !settings.cloud_config_authoritative) return nullptr;
  return std::make_unique<kube::Client>(kube::load_config({.kubeconfig = settings.cloud_config}), settings.rate_limit);
}

// The machines of another cluster would look like ours that never registered, and be deleted for it.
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
  explicit ClusterApi(const ProviderSettings& settings)
      : discovery_(settings.auto_discovery),
        separate_client_(separate_client(settings)),
        client_(separate_client_ ? *separate_client_ : settings.cluster),
        may_write_(settings.may_write),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  [[nodiscard]] std::shared_ptr<const CloudView> view() const override {
    const auto staleness = connected_ ? mirror_->staleness() : std::nullopt;
    const std::vector<Fleet> fleets = staleness ? managed() : std::vector<Fleet>{};
    const std::scoped_lock lock{mutex_};
    if (!staleness || mixture_in(fleets)) return last_view_;
    CloudView view{.as_of = wall_now() - *staleness, .gpu_label = "cluster-api/accelerator"};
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
      return outcome::Failed{{"Unsupported", "the clusterapi provider neither creates nor deletes groups"}};
    }
    for (const Fleet& fleet : connected_ ? managed() : std::vector<Fleet>{}) {
      const Ref& group = fleet.scalable->ref;
      if (group.str() != group_of(command).str()) continue;
      if (const auto* resize = std::get_if<Resize>(&command)) return scaler_->resize(group, *resize, stop);
      return scaler_->remove(group, std::get<DeleteInstance>(command), stop);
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
    std::vector<Fleet> fleets = group_machines(mirror_->inventory());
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
    NodeGroup group{.id = scalable.ref.str(),
                    .min = scalable.min,
                    .max = scalable.max,
                    .target = scalable.replicas,
                    .template_node = template_node_of(scalable, template_of(scalable).traits, default_arch_),
                    .options = scalable.options};
    for (const Member& member : fleet.members) group.instances.push_back(member.instance);
    return group;
  }

  void run(const std::stop_token& stop) {
    std::set<std::string> reported;
    do {
      std::set<std::string> problems;
      try {
        if (!connected_) connect(stop);
        while (!mirror_->staleness() && sleep_for(stop, 20ms)) continue;
        const std::vector<Fleet> fleets = managed();
        read_templates(fleets, stop);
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

  [[nodiscard]] std::set<std::string> problems_with(const std::vector<Fleet>& fleets) const {
    std::set<std::string> problems;
    if (const auto mixture = mixture_in(fleets)) problems.insert(*mixture);
    if (fleets.empty()) problems.insert("found no node group: none that discovery selects has a max-size annotation");
    for (const auto& scalable : mirror_->inventory().scalables) {
      if (scalable->fault.empty() || scalable->owner || !discovery_.selects(*scalable)) continue;
      problems.insert(fmt::format("{}: {}", scalable->ref.str(), scalable->fault));
    }
    for (const Fleet& fleet : fleets) {
      const Scalable& scalable = *fleet.scalable;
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
  const std::string default_arch_ = environment("CAPI_SCALE_ZERO_DEFAULT_ARCH");
  const std::unique_ptr<kube::Client> separate_client_;
  const kube::Client& client_;
  const std::function<bool()> may_write_;

  // Our thread sets these three once, and then `connected_`.
  std::optional<Management> management_;
  std::optional<Mirror> mirror_;
  std::optional<Scaler> scaler_;
  std::atomic<bool> connected_ = false;
  std::atomic<bool> acting_ = false;

  mutable std::mutex mutex_;
  std::map<TemplateRef, Template> templates_;  // only our thread writes it, so that thread reads without the lock
  mutable std::shared_ptr<const CloudView> last_view_;
  std::jthread thread_;
};

}  // namespace
}  // namespace capi

std::unique_ptr<Provider> make_clusterapi_provider(const ProviderSettings& settings) {
  if (!settings.nodes.empty())
    throw Error("--nodes does not apply to clusterapi, whose groups are annotated with their sizes");
  return std::make_unique<capi::ClusterApi>(settings);
}

}  // namespace stepdown
