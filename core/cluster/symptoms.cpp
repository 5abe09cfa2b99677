#include "core/cluster/symptoms.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace stepdown {
namespace {

// The kubelet's, then those of Node Problem Detector as it comes and on AKS, then those of EKS's monitoring agent.
constexpr auto kFaults =
    std::to_array<std::string_view>({"DiskPressure",          "MemoryPressure",          "PIDPressure",
                                     "NetworkUnavailable",    "KernelDeadlock",          "ReadonlyFilesystem",
                                     "CorruptDockerOverlay2", "FrequentKubeletRestart",  "FrequentContainerdRestart",
                                     "FrequentDockerRestart", "KubeletUnhealthy",        "ContainerRuntimeUnhealthy",
                                     "KubeletProblem",        "ContainerRuntimeProblem", "FilesystemCorruptionProblem",
                                     "KernelReady",           "NetworkingReady",         "StorageReady",
                                     "ContainerRuntimeReady", "AcceleratedHardwareReady"});

// A pod that does not start is most likely at fault itself, so one sign is not enough.
constexpr std::size_t kLeastSigns = 2;

// Pods of one kind share their images, secrets and volumes, and so the faults of their own.
using PodKind = std::pair<Symbol, Symbol>;

PodKind kind_of(const Pod& pod) {
  const auto& owner = pod.traits->controller;
  return {pod.ns, !pod.work->job.empty() ? pod.work->job : owner ? owner->name : Symbol{}};
}

// A kubelet's clock may be slow.
Time taken_at(const Pod& pod) { return std::max(pod.created, pod.running_since()); }

// A DaemonSet's pod may use the host's network, and so starts where no other can.
bool shows_a_start(const Pod& pod) { return pod.phase != Phase::Pending && !pod.traits->daemon && !pod.traits->mirror; }

}  // namespace

std::optional<Symbol> lasting_fault(const Node& node, Time before) {
  for (const auto& [type, since] : node.conditions) {
    if (std::max(since, node.created) <= before && std::ranges::count(kFaults, type.str()) > 0) return type;
  }
  return std::nullopt;
}

void PodStarts::observe(const All<Pod>& pods, bool always) {
  if (!always && std::ranges::none_of(pods, &Pod::never_started)) return last_.clear();
  for (const PodPtr& pod : pods) {
    if (!shows_a_start(*pod)) continue;
    Time& last = last_[pod->node];
    last = std::max(last, taken_at(*pod));
  }
}

Time PodStarts::last_on(const Symbol& node) const {
  const auto found = last_.find(node);
  return found != last_.end() ? found->second : Time{};
}

std::vector<Symbol> PodStarts::stalled_nodes(const All<Pod>& pods, Time before) const {
  if (last_.empty()) return {};
  std::map<Symbol, std::vector<const Pod*>> stalled;
  std::map<PodKind, Time> last_start_of_kind;
  for (const PodPtr& pod : pods) {
    if (!pod->never_started || pod->terminating() || taken_at(*pod) > before || taken_at(*pod) <= last_on(pod->node))
      continue;
    stalled[pod->node].push_back(pod.get());
    last_start_of_kind.try_emplace(kind_of(*pod));
  }
  if (stalled.empty()) return {};
  for (const PodPtr& pod : pods) {
    const auto kind = shows_a_start(*pod) ? last_start_of_kind.find(kind_of(*pod)) : last_start_of_kind.end();
    if (kind != last_start_of_kind.end()) kind->second = std::max(kind->second, taken_at(*pod));
  }

  std::vector<Symbol> nodes;
  for (const auto& [node, waiting] : stalled) {
    std::size_t signs = 0;
    std::set<PodKind> without_sandbox;
    for (const Pod* pod : waiting) {
      // One build of a job may well name a wrong image, but seldom a wrong volume.
      if (last_start_of_kind.at(kind_of(*pod)) > taken_at(*pod)) signs += pod->lacks_sandbox ? 2 : 1;
      if (pod->lacks_sandbox) without_sandbox.insert(kind_of(*pod));
    }
    if (std::max(signs, without_sandbox.size()) < kLeastSigns) continue;
    // Where more nodes stall than start pods, the fault is one that they share, such as a registry that is down.
    const Time since = taken_at(*std::ranges::min(waiting, {}, [](const Pod* pod) { return taken_at(*pod); }));
    const auto works = [&](const auto& peer) { return peer.second > since && !stalled.contains(peer.first); };
    if (std::ranges::count_if(last_, works) >= std::ssize(stalled)) nodes.push_back(node);
  }
  return nodes;
}

}  // namespace stepdown
