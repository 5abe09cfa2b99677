#pragma once

// Whenever a promise is waived or a check is skipped, that is counted here. Each count has a ceiling, so that an audit
// cannot be made to pass by excusing more and more.

#include <array>
#include <cstdint>
#include <string_view>

namespace stepdown::simulation {

enum class Excuse : std::uint8_t {
  // A build went with its machine.
  CameAfterLastRecheck,
  NeverProtected,
  // A group was asked to fall below its minimum.
  OwnCommandHidden,
  // A follower had no room beside its anchor.
  RoomNotPromised,
  NodeOpenedForAbsentController,
  RoomTakenByTolerantPod,
  RoomTakenByLateBinding,
  RoomTakenByUnpromisedRun,
  RoomTakenByHigherPriority,
  RoomOfIdleRunnerYielded,
  DeviceNeverDeclared,
  // A build waited for longer than the bound.
  ControllerAway,
  CloudOrNodeFault,
  NodeNeverCame,
  BootMisjudged,
  PoolFull,
  BehindItsNodesBuilds,
  NeverEvicted,
  SicknessNotEvident,
  // A check at the end of a day was skipped.
  TooManyUnreadyNodes,
  NoGroupCouldGrow,
};

struct ExcuseCeiling {
  Excuse excuse;
  std::string_view name;
  double per_day;  // on average over many rough days; about half as much again as is seen
};

inline constexpr auto kExcuseCeilings = std::to_array<ExcuseCeiling>({
    {Excuse::CameAfterLastRecheck, "a lost build came after the last recheck", 0.3},
    {Excuse::NeverProtected, "the neighbour evicted a build that came before any controller had asked to protect it",
     0.01},
    {Excuse::OwnCommandHidden, "a delete was sent while an earlier one was hidden", 0.01},
    {Excuse::RoomNotPromised, "a follower had no room, and none was promised", 14},
    {Excuse::NodeOpenedForAbsentController, "a follower had no room, as its node was opened in a pause or an outage",
     0.06},
    {Excuse::RoomTakenByTolerantPod, "a follower's room was taken by a pod that tolerates every taint", 0.15},
    {Excuse::RoomTakenByLateBinding, "a follower's room was taken by a binding that showed too late", 0.25},
    {Excuse::RoomTakenByUnpromisedRun, "a follower's room was taken by a run that had none promised", 0.1},
    {Excuse::RoomTakenByHigherPriority, "a follower's room was taken by a higher priority", 0.02},
    {Excuse::RoomOfIdleRunnerYielded, "a follower's room was given away after its runner had long been idle", 0.04},
    {Excuse::DeviceNeverDeclared, "a follower lacked only a device, which its run had not declared", 0.04},
    {Excuse::ControllerAway, "a long wait, while the controller was away or its caches were stale", 8},
    {Excuse::CloudOrNodeFault, "a long wait, while launches or nodes failed", 3.5},
    {Excuse::NodeNeverCame, "a long wait, while a group had a machine that never became its node", 3},
    {Excuse::BootMisjudged, "a long wait, in a pool that boots slowly, after the controller's clock was an hour out",
     1},
    {Excuse::PoolFull, "a long wait, in a pool that was full", 4},
    {Excuse::BehindItsNodesBuilds, "a long wait, for the builds on its anchor's node", 6.5},
    {Excuse::NeverEvicted, "a long wait on a sick node, by a pod that nothing would make again", 0.2},
    {Excuse::SicknessNotEvident,
     "a long wait on a sick node, while too few others started such pods, or many were sick", 0.1},
    {Excuse::TooManyUnreadyNodes, "no final check, with too many nodes unready", 0.01},
    {Excuse::NoGroupCouldGrow, "no final check of pending pods, as no group could grow", 0.13},
});

}  // namespace stepdown::simulation
