#pragma once

// Pods that exist only in a pass, to ask a ledger whether there is room for something. They are all made here.

#include <deque>

#include "core/model/objects.hpp"

namespace stepdown {

[[nodiscard]] PodPtr with_request(const Pod& pod, const Resources& request);

// Whether only the nodes that it names will do.
[[nodiscard]] bool names_a_host(const NodeRules& rules);

// Holds what the anchor's run has booked on its node, and does not use yet.
[[nodiscard]] PodPtr booked_room(const Pod& anchor, const Resources& unused);

// The anchor, asking for the room of its whole run.
[[nodiscard]] PodPtr whole_run(const Pod& anchor, const Resources& booking);

// A build never moves, but the next one like it needs room too. This has its size and its choice of nodes, and none of
// its ties to volumes and other pods.
[[nodiscard]] PodPtr next_build_like(const Pod& build);

// So many pods like `model`, which hold the room of the headroom `name`. Every real pod is placed before them.
[[nodiscard]] All<Pod> headroom_pods(const Symbol& name, const Pod& model, int count, Time now);

// Stands for a run that has no pod just now, where a verdict needs one to name.
[[nodiscard]] PodPtr named_like_run(const Symbol& ns, const Symbol& run);

// Stands for the pods that every node of a cloud runs, and that no DaemonSet declares.
[[nodiscard]] PodPtr static_pods(const Resources& request);

// A follower that runs will never be placed again, so the term that ties it to its anchor is of no use to a pass.
// Without it, the pod shares its spec with others of its size. Any other pod is returned as it is.
[[nodiscard]] Pod without_spent_pin(Pod pod);

// Copies of followers that are free of their anchors. A ledger that holds one must not outlive this.
class UnpinnedPods {
 public:
  // Asks whether there is room for such work, and not whether this pod could move. Other builds need no copy.
  [[nodiscard]] const Pod* of(const Pod& build);

 private:
  std::deque<Pod> pods_;
};

}  // namespace stepdown
