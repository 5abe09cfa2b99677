#include "core/loop/loop.hpp"

#include "core/loop/margins.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown {

Loop::Loop(const Policy& policy, ControllerRole role, std::uint64_t seed) : policy_(with_margins(policy)), role_(role) {
  memory_.up.seed = seed;
}

LoopEffects Loop::on(LoopEvent event, Time now) {
  match(
      event, [&](event::Scanned& scanned) { scan(std::move(scanned.snapshot), now); },
      [&](event::PodUnschedulable) { pod_waits_ = policy_.frequent_loops; },
      [&](event::PrioritiesChanged& changed) { policy_.up.priorities = std::move(changed.priorities); },
      [&](event::Restored& restored) { memory_.up.restore(std::move(restored.scale_up)); },
      [&](event::TimerDue) {
        if (actions_) actions_->run_timers(now);
      },
      [&](const event::Replied& replied) {
        if (actions_) actions_->replied(replied.id, replied.reply, now);
      },
      [&](const event::Wrote& wrote) {
        const bool is_news = record_write(wrote.write, !wrote.fault, memory_, now);
        if (wrote.fault && is_news) effects_.emplace_back(Answer{answer::WriteFailed{wrote.write, *wrote.fault}});
      },
      [&](event::StartedLeading) { start_leading(); }, [&](event::StoppedLeading) { stop_leading(now); },
      [&](event::ShuttingDown) {
        shutting_down_ = true;
        if (!actions_) return;
        effects_.emplace_back(effect::Write{});
        actions_->shut_down(now);
      });
  return std::exchange(effects_, {});
}

std::optional<Time> Loop::next_scan() const {
  if (shutting_down_) return std::nullopt;
  if (!last_scan_) return Time{};
  // Not at once, so that a burst is bought for in a few passes.
  return *last_scan_ + policy_.scan_interval / (pod_waits_ ? 10 : 1);
}

void Loop::scan(Snapshot snapshot, Time now) {
  if (shutting_down_) return;
  last_scan_ = now;
  pod_waits_ = false;
  const auto report = std::make_shared<const Report>(std::move(snapshot), memory_, policy_, now);
  if (actions_) {
    commit(report->plan, memory_);
    actions_->carry_out(report, now);
    effects_.emplace_back(effect::Write{report->plan.writes()});
  } else if (leads_ && !report->plan.profiles.empty()) {
    effects_.emplace_back(effect::Write{{report->plan.profiles.begin(), report->plan.profiles.end()}});
  }
  effects_.emplace_back(effect::Planned{report, std::exchange(memory_.cluster.failures, {})});
}

void Loop::start_leading() {
  leads_ = true;
  last_scan_.reset();
  // The last leader may have asked for these deletes again, a moment ago.
  memory_.down.deletion_requested.clear();
  if (role_ != ControllerRole::Observe && !shutting_down_) actions_.emplace(policy_, memory_, effects_, last_call_id_);
}

// The marks stay for the next leader, which may be at work on them already.
void Loop::stop_leading(Time now) {
  leads_ = false;
  actions_.reset();
  memory_.down.removals.clear();
  for (PendingCommand& pending : memory_.cluster.pending_commands) {
    if (!pending.answered) pending.answered = now;
  }
}

}  // namespace stepdown
