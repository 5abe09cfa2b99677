#pragma once

// Follows each build from pass to pass until it has a node.

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/cluster/state.hpp"
#include "core/model/pod_changes.hpp"
#include "core/waiting/wait.hpp"

namespace stepdown {

// All the time that a build spent waiting for one cause and group.
struct WaitSpell {
  WaitSummary reason;
  Duration length{};
};

struct EndedWait {
  std::string pod;  // with its job, as the log names it
  ImmutableString uid;
  Symbol node;                    // empty if the build was gone before it was seen on one
  Symbol group;                   // of that node, else the last that it waited for
  std::vector<WaitSpell> spells;  // one or more, in the order in which they began

  [[nodiscard]] Duration length() const;
  // That of the longest spell.
  [[nodiscard]] WaitCause cause() const;
  // "9m group_full: the group ci is at its maximum of 5; 3m boot: …"
  [[nodiscard]] std::string spells_in_words() const;
  // "ci/build-7 waited 12m for ci-3 (9m group_full: …)"
  [[nodiscard]] std::string story() const;
};

[[nodiscard]] std::vector<const Pod*> newly_bound_builds(std::span<const PodChange> changes);

class WaitTracker {
 public:
  // The waits that have ended since the last pass. Builds that have a node at the first pass are not counted.
  [[nodiscard]] std::vector<EndedWait> observe(std::span<const Pod* const> newly_bound, std::span<const Wait> waits,
                                               const ClusterState& cluster, Time now);

 private:
  struct Waiting {
    EndedWait so_far;
    std::size_t spell = 0;  // the one under way
    Time counted_to;

    void count_to(Time time);
    void begin(const WaitSummary& reason);
  };
  [[nodiscard]] static Waiting first_seen(const Pod& pod, const WaitSummary& reason, Time now);

  std::unordered_map<std::string, Waiting> waiting_;  // by uid
  bool has_begun_ = false;
};

}  // namespace stepdown
