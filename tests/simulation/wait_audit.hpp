#pragma once

#include "tests/simulation/audited_kubernetes.hpp"
#include "tests/simulation/faulty_cloud.hpp"

namespace stepdown::simulation {

// Bounds each build's wait. Every minute of it either has an excuse or counts toward the bound.
class WaitAudit {
 public:
  // Long enough for two slow boots in a row, or for a hold on a guess.
  static constexpr Duration kBound = 30min;

  WaitAudit(TestWorld& world, const AuditedKubernetes& kubernetes, const FaultyCloud& cloud);

 private:
  struct Waiting {
    Duration unexcused{};
    std::map<Excuse, Duration> excused;
    bool judged = false;
  };

  void tick();
  void note_overdue_nodes();
  void judge(const Pod& pod, Waiting& waiting);
  [[nodiscard]] std::optional<Excuse> excuse_for(const Pod& pod) const;
  [[nodiscard]] std::optional<Excuse> excuse_on_sick_node(const Pod& pod) const;
  [[nodiscard]] bool has_room_somewhere(const Pod& pod) const;

  TestWorld& world_;
  const AuditedKubernetes& kubernetes_;
  const FaultyCloud& cloud_;
  std::map<std::string, Waiting> waiting_;
  std::map<Symbol, Time> last_whole_;  // when each group last had a Node for every machine
  Time last_overdue_;
};

// The controller rightly stops buying from a group whose machines it cannot tell from another cluster's, or are too
// small.
[[nodiscard]] bool could_grow(const NodeGroup& group, const TestWorld& world, const FaultyCloud& cloud);

}  // namespace stepdown::simulation
