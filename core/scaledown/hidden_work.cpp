#include "core/scaledown/hidden_work.hpp"

#include "core/demand/hypothetical_pods.hpp"
#include "core/fit/identity.hpp"

namespace stepdown {
namespace {

// Drivers of local disks name the host by labels of their own, such as topology.topolvm.io/node.
Symbol host_of(const Volume& volume) {
  if (!volume.affinity || volume.affinity->size() != 1) return {};
  const NodeSelectorTerm& term = volume.affinity->front();
  for (const Selector* selector : {&term.labels, &term.fields}) {
    for (const auto& [key, op, values] : selector->requirements) {
      const std::string& name = key.str();
      if (op == Operator::In && values.size() == 1 && (name.ends_with("name") || name.ends_with("node")))
        return values.front();
    }
  }
  return {};
}

}  // namespace

void LocalWorkspaces::observe(const Objects& objects) {
  in_use_.clear();
  runs_without_pods_.clear();
  auto runs_before = std::exchange(last_runs_, {});
  ByIdentity<Symbol> hosts;
  for (const auto& volume : objects.volumes) {
    if (const Symbol host = host_of(*volume); !host.empty()) hosts[identity(volume->name)] = host;
  }
  if (hosts.empty()) return;

  ByIdentities<2, const Pod*> live_runs;
  for (const PodPtr& pod : objects.pods) {
    if (pod->ties.run.empty() || !is_build(*pod)) continue;
    live_runs.try_emplace({identity(pod->ns), identity(pod->ties.run)}, pod.get());
    for (const ClaimRef& claim : pod->spec->claims) runs_before[{pod->ns, claim.name}] = pod->ties.run;
  }
  // A run may wait for an approval, with no pod at all.
  const auto add_unless_ended = [&](const auto& runs) {
    for (const auto& run : runs) {
      const std::array key{identity(run->ns), identity(run->name)};
      if (!run->ended && !live_runs.contains(key))
        live_runs[key] = runs_without_pods_.emplace_back(named_like_run(run->ns, run->name)).get();
    }
  };
  add_unless_ended(objects.workflows);
  add_unless_ended(objects.pipeline_runs);
  for (const auto& claim : objects.claims) {
    const Symbol* host = find_in(hosts, identity(claim->volume));
    if (host == nullptr || claim->terminating) continue;
    const Symbol* mounted_by = find_in(runs_before, std::pair{claim->ns, claim->name});
    if (mounted_by != nullptr) last_runs_[{claim->ns, claim->name}] = *mounted_by;
    const Symbol& run = mounted_by != nullptr ? *mounted_by : claim->owner;
    if (const Pod* const* pod = find_in(live_runs, std::array{identity(claim->ns), identity(run)})) {
      in_use_.try_emplace(*host, BlockingPod{*pod, BlockingPodReason::WorkspaceOnNode, claim->name});
    }
  }
}

const BlockingPod* LocalWorkspaces::on(const Node& node) const {
  if (in_use_.empty()) return nullptr;
  const BlockingPod* by_name = find_in(in_use_, node.name);
  return by_name != nullptr ? by_name : find_in(in_use_, node.labels.get(kHostnameLabel));
}

bool drains_its_jobs(const BlockingPod& blocker) {
  constexpr Duration kGraceToDrainJobs = 10min;
  return blocker.reason == BlockingPodReason::ServesBuild && blocker.pod->work->manages != Engine::None &&
         blocker.pod->traits->grace_period >= kGraceToDrainJobs;
}

const ServedBuilds::Index& ServedBuilds::index() const {
  if (index_) return *index_;
  Index& index = index_.emplace();
  for (const PodPtr& pod : pods_) {
    const Work& work = *pod->work;
    if (work.manages != Engine::None) index.managers.insert({work.manages, pod->ns});
    if (!is_build(*pod)) continue;
    if (!traits_of(work.engine).manager_image.empty()) index.builds.try_emplace({work.engine, pod->ns}, pod.get());
    if (const auto& [ns, name, is_pod] = work.daemon; !name.empty() && !pod->node.empty())
      index.clients.try_emplace({ns.empty() ? pod->ns : ns, is_pod ? name : Symbol{}}, pod.get());
  }
  return index;
}

const Pod* ServedBuilds::of(const Pod& server) const {
  const Work& work = *server.work;
  if (work.manages != Engine::None) {
    // A job's pod does not name its manager. That is most likely one in its own namespace, if that has any.
    for (const auto& [key, build] : index().builds) {
      if (key.first == work.manages && (key.second == server.ns || !index().managers.contains(key))) return build;
    }
  }
  if (!work.builds_images) return nullptr;
  const Pod* const* client = find_in(index().clients, std::pair{server.ns, Symbol{server.name.view()}});
  // Behind a Service any of the namespace's daemons may have the build, but a DaemonSet's serves its own node.
  if (client == nullptr && !server.traits->daemon) client = find_in(index().clients, std::pair{server.ns, Symbol{}});
  return client != nullptr ? *client : nullptr;
}

}  // namespace stepdown
