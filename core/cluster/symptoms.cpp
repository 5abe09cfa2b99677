#include "core/cluster/symptoms.hpp"

#include <algorithm>
#include <array>
#include <ranges>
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
bool shows_a_start(const Pod& pod) {
  const bool has_run = pod.phase == Phase::Running || (pod.finished() && pod.failure == Failure::None);
  return has_run && !pod.traits->daemon && !pod.traits->mirror;
}

// A placeholder's image may be for another kind of processor.
bool could_start(const Pod& pod) { return pod.never_started && !pod.terminating() && !pod.is_our_placeholder(); }

// One build of a job may well name a wrong image or a volume that is in use, but then has its sandbox or a claim.
std::size_t signs_of_node_fault(const Pod& pod, Time last_start_of_kind) {
  if (last_start_of_kind <= taken_at(pod) || kind_of(pod).second.empty()) return 0;
  return pod.lacks_sandbox && pod.spec->claims.empty() ? 2 : 1;
}

}  // namespace

std::optional<Symbol> lasting_fault(const Node& node, Time before) {
  for (const auto& [type, since] : node.conditions) {
    if (std::max(since, node.created) <= before && std::ranges::count(kFaults, type.str()) > 0) return type;
  }
  return std::nullopt;
}

void PodStarts::observe(const Objects& objects, bool always, Duration patience, Time now) {
  observed_ = now;
  if (!always && stalled_.empty() && std::ranges::none_of(objects.pods, &Pod::never_started)) return last_.clear();
  auto before = std::exchange(last_, {});
  for (const NodePtr& node : objects.nodes) last_.insert(before.extract(node->name));
  for (const PodPtr& pod : objects.pods) {
    if (shows_a_start(*pod)) {
      Time& last = last_[pod->node];
      last = std::max(last, taken_at(*pod));
      if (const auto stalled = stalled_.find(pod->node);
          stalled != stalled_.end() && stalled->second.contains(pod->name))
        recovered_[pod->node] = now;
    } else if (could_start(*pod) && now - taken_at(*pod) >= patience / 5) {
      stalled_[pod->node][pod->name] = {pod, now};
    }
  }
  for (auto& [node, pods] : stalled_) {
    std::erase_if(pods, [&](const auto& entry) {
      const auto& [pod, last_seen] = entry.second;
      return taken_at(*pod) <= last_on(pod->node) || now - last_seen > patience;
    });
  }
  std::erase_if(stalled_, [](const auto& entry) { return entry.second.empty(); });
  std::erase_if(recovered_, [&](const auto& entry) { return !stalled_.contains(entry.first); });
}

Time PodStarts::last_on(const Symbol& node) const {
  const auto found = last_.find(node);
  return found != last_.end() ? found->second : Time{};
}

std::vector<Symbol> PodStarts::stalled_nodes(const All<Pod>& pods, Time before) const {
  std::map<Symbol, Time> overdue;  // by node, since when
  std::map<PodKind, Time> last_start_of_kind;
  for (const auto& [node, stalled] : stalled_) {
    Time since = Time::max();
    bool lasts = false;
    for (const auto& [pod, last_seen] : std::views::values(stalled)) {
      since = std::min(since, taken_at(*pod));
      lasts = lasts || last_seen == observed_;
      last_start_of_kind.try_emplace(kind_of(*pod));
    }
    if (const auto recovered = recovered_.find(node); recovered != recovered_.end())
      since = std::max(since, recovered->second);
    if (lasts && since <= before) overdue.emplace(node, since);
  }
  if (overdue.empty()) return {};
  for (const PodPtr& pod : pods) {
    const auto kind = shows_a_start(*pod) ? last_start_of_kind.find(kind_of(*pod)) : last_start_of_kind.end();
    if (kind != last_start_of_kind.end()) kind->second = std::max(kind->second, taken_at(*pod));
  }

  std::vector<Symbol> nodes;
  for (const auto& [node, since] : overdue) {
    std::size_t signs = 0;
    std::set<PodKind> without_sandbox;
    for (const auto& [pod, last_seen] : std::views::values(stalled_.at(node))) {
      signs += signs_of_node_fault(*pod, last_start_of_kind.at(kind_of(*pod)));
      if (pod->lacks_sandbox) without_sandbox.insert(kind_of(*pod));
    }
    // Where more nodes stall than start pods, the fault is one that they share, such as a registry that is down.
    const auto works = [&, start = since](const auto& peer) {
      return peer.second > start && !stalled_.contains(peer.first);
    };
    if (std::max(signs, without_sandbox.size()) >= kLeastSigns &&
        std::ranges::count_if(last_, works) >= std::ssize(overdue))
      nodes.push_back(node);
  }
  return nodes;
}

}  // namespace stepdown
