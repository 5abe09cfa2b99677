#pragma once

// What the Loop hears, and what it asks for in return.

#include <memory>
#include <variant>
#include <vector>

#include "core/loop/report.hpp"
#include "core/loop/writes.hpp"

namespace stepdown {

// Pairs a reply with its call.
enum class CallId : std::uint64_t {};

namespace request {

struct ReadNode {  // and its pods, past any cache
  Symbol node;
};
struct ListNodes {};  // past any cache

}  // namespace request

using LoopRequest = std::variant<NodeEdit, request::ReadNode, request::ListNodes, Eviction, CloudCommand, LetIn,
                                 SetRunResources, CreatePlaceholder, DeletePlaceholder>;

namespace reply {

struct Finished {  // answers an edit or an eviction, and a read that failed
  Fault fault;
  bool refused = false;  // by a policy, or for want of a right
};
struct NodeRead {
  NodePtr node;   // null if it is gone
  All<Pod> pods;  // bound or nominated to it
  Time read_at;   // when the last of the calls began
};
struct NodesListed {
  All<Node> nodes;
  Time read_at;
};

}  // namespace reply

[[nodiscard]] inline CallResult result_of(const reply::Finished& reply) {
  return !reply.fault ? CallResult::Done : reply.refused ? CallResult::Refused : CallResult::Failed;
}

using LoopReply = std::variant<reply::Finished, reply::NodeRead, reply::NodesListed, Outcome>;

namespace event {

struct Scanned {  // the caches and the provider's view, once next_scan() has come
  Snapshot snapshot;
};
struct Looked {  // the caches alone, once next_look() has come
  Objects objects;
};
struct PodUnschedulable {};
struct FollowerUnschedulable {};  // in place of that, for a pod that must_join_anchor()
struct PodHeld {};
struct ClusterChanged {};  // in any way at all
struct PrioritiesChanged {
  GroupPriorities priorities;
};
struct Restored {  // what an earlier leader saved
  ScaleUpMemory scale_up;
};
struct TimerDue {};  // next_timer() has come
struct Replied {
  CallId id;
  LoopReply reply;
};
struct Wrote {
  ClusterWrite write;
  reply::Finished outcome;
};
struct StartedLeading {};
struct StoppedLeading {};  // replies to earlier calls are ignored from now on
struct ShuttingDown {};

}  // namespace event

using LoopEvent =
    std::variant<event::Scanned, event::Looked, event::PodHeld, event::ClusterChanged, event::PodUnschedulable,
                 event::FollowerUnschedulable, event::PrioritiesChanged, event::Restored, event::TimerDue,
                 event::Replied, event::Wrote, event::StartedLeading, event::StoppedLeading, event::ShuttingDown>;

// Once its anchor has a node, no new one can help such a pod, so it is not worth an early pass.
[[nodiscard]] inline bool must_join_anchor(const Pod& pod) {
  return pod.work->engine == Engine::Tekton && pod.work->anchor_term;
}

// What has come of the work, for events and metrics.
namespace answer {

struct Cloud {
  CloudCommand command;
  Outcome outcome;
};
struct Removed {
  RemovalOrder order;
  RemovalResult result;
};
struct Evicted {
  PodPtr pod;
  Fault fault;
};
struct WriteFailed {
  ClusterWrite write;
  std::string fault;
};
struct RunCallFailed {
  RunCall call;
  std::string fault;
};

}  // namespace answer

using Answer = std::variant<answer::Cloud, answer::Removed, answer::Evicted, answer::WriteFailed, answer::RunCallFailed,
                            RunNotice>;

namespace effect {

struct Call {  // to be made at once, and answered with event::Replied
  CallId id;
  LoopRequest request;
};
struct Write {  // in order, and in place of those that have not begun; each is answered with event::Wrote
  std::vector<ClusterWrite> writes;
};
struct Planned {
  std::shared_ptr<const Report> report;
  std::vector<GroupFailure> failures;
};

}  // namespace effect

using LoopEffect = std::variant<effect::Call, effect::Write, effect::Planned, Answer>;
using LoopEffects = std::vector<LoopEffect>;

}  // namespace stepdown
