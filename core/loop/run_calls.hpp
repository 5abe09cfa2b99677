#pragma once

#include <deque>
#include <map>

#include "core/loop/messages.hpp"

namespace stepdown {

// The calls that place runs, in one term of leadership: a few at a time, and never two for one pod or node.
class RunCalls {
 public:
  // What it has to say goes into `effects`. The ids of its calls follow `last_id`.
  RunCalls(RunsPolicy policy, RunsMemory& memory, LoopEffects& effects, std::uint64_t& last_id)
      : policy_(std::move(policy)), memory_(memory), effects_(effects), last_id_(last_id) {}

  // The plan's calls take the place of those that have not begun.
  void carry_out(const RunsPlan& plan, Time now);

  // When the reply makes it worth looking at the runs again, if it does. Nothing too if the call was not one of ours.
  [[nodiscard]] std::optional<Time> replied(CallId id, const LoopReply& reply, Time now);

 private:
  void begin_calls(Time now);

  RunsPolicy policy_;
  RunsMemory& memory_;
  LoopEffects& effects_;
  std::uint64_t& last_id_;
  std::deque<RunCall> waiting_;
  std::map<CallId, RunCall> under_way_;
  std::set<std::string> wanted_again_;  // the subjects of calls under way for which a later plan had a call too
};

}  // namespace stepdown
