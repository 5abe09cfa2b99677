#pragma once

// The scale-ups and removals under way in one term of leadership: which call each makes next, and when.

#include <map>
#include <memory>
#include <optional>

#include "core/loop/messages.hpp"
#include "core/loop/provider_turns.hpp"

namespace stepdown {

class Actions {
 public:
  // What it has to say goes into `effects`. The ids of its calls follow `last_id`.
  Actions(const Policy& policy, Memory& memory, LoopEffects& effects, std::uint64_t& last_id);

  void carry_out(std::shared_ptr<const Report> report, Time now);
  void replied(CallId id, const LoopReply& reply, Time now);
  void run_timers(Time now);
  void shut_down(Time now);

  [[nodiscard]] std::optional<Time> next_timer() const;
  [[nodiscard]] bool idle() const { return growths_.empty() && removals_.empty(); }

 private:
  struct RunningRemoval {
    Removal removal;
    RemovalStep step;
    bool awaits_reply = false;
    std::optional<Time> timer;  // before the step
    Fault interruption;         // takes effect at the next step
    std::size_t evictions_made = 0;
    Fault first_refusal;
  };

  void interrupt(CallId id, std::string why, Time now);
  void advance(CallId id, RemovalStep next, Time now);
  void take_step(CallId id, Time now);
  void grant_turns(Time now);
  [[nodiscard]] std::optional<RemovalStep> after_reply(RunningRemoval& running, const LoopReply& reply, Time now);
  [[nodiscard]] RemovalStep after_recheck(Removal& removal, const LoopReply& reply, Time now) const;

  const Policy& policy_;
  Memory& memory_;
  LoopEffects& effects_;
  std::uint64_t& last_id_;

  std::shared_ptr<const Report> latest_;
  ProviderTurns turns_;
  std::map<CallId, CloudCommand> growths_;
  std::map<CallId, RunningRemoval> removals_;
};

}  // namespace stepdown
