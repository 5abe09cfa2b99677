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
      [&](const event::Looked& looked) { look(looked.objects, now); },
      [&](event::PodUnschedulable) {
        pod_waits_ = policy_.frequent_loops;
        if (has_runs_) look_at(now);
      },
      [&](event::FollowerUnschedulable) {
        // Its run may be one that waits for a node, and may now need a larger one.
        if (latest_ && !latest_->plan.runs.needs.empty()) pod_waits_ = pod_waits_ || policy_.frequent_loops;
        if (policy_.book_runs) look_at(now);
      },
      [&](event::PodHeld) { look_at(now); },
      [&](event::ClusterChanged) {
        if (has_waiting_pods_) look_at(last_look_ + std::min<Duration>(policy_.scan_interval / 10, 500ms));
      },
      [&](event::PrioritiesChanged& changed) { policy_.up.priorities = std::move(changed.priorities); },
      [&](event::Restored& restored) { memory_.up.restore(std::move(restored.scale_up)); },
      [&](event::TimerDue) {
        if (actions_) actions_->run_timers(now);
      },
      [&](const event::Replied& reply) { replied(reply, now); },
      [&](const event::Wrote& wrote) {
        const Fault& fault = wrote.outcome.fault;
        const bool is_news = record_write(wrote.write, result_of(wrote.outcome), memory_, now);
        if (fault && is_news) effects_.emplace_back(Answer{answer::WriteFailed{wrote.write, *fault}});
      },
      [&](event::StartedLeading) { start_leading(); }, [&](event::StoppedLeading) { stop_leading(now); },
      [&](event::ShuttingDown) {
        shutting_down_ = true;
        run_calls_.reset();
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

std::optional<Time> Loop::next_look() const {
  constexpr Duration kLeastGap = 20ms;  // so that a burst is placed in a few looks
  if (!run_calls_ || !last_scan_ || !look_at_) return std::nullopt;
  return std::max(*look_at_, last_look_ + kLeastGap);
}

void Loop::look(const Objects& objects, Time now) {
  if (!run_calls_ || !last_scan_) return;
  const RunsPlan runs = look_at_runs(objects, latest_->plan, memory_, policy_, now);
  const auto is_new = [&](const Need& need) { return !memory_.runs.prospects.contains(need.pod->uid); };
  if (std::ranges::any_of(runs.needs, is_new)) pod_waits_ = policy_.frequent_loops;
  place(runs, now);
}

void Loop::place(const RunsPlan& runs, Time now) {
  last_look_ = now;
  look_at_ = runs.look_again;
  has_runs_ = runs.has_runs && policy_.book_runs;
  has_waiting_pods_ = runs.has_waiting_pods;
  run_calls_->carry_out(runs, now);
}

void Loop::replied(const event::Replied& replied, Time now) {
  if (actions_) actions_->replied(replied.id, replied.reply, now);
  if (!run_calls_) return;
  const std::size_t refusing = memory_.runs.refusing_until.size();
  if (const auto time = run_calls_->replied(replied.id, replied.reply, now)) look_at(*time);
  if (memory_.runs.refusing_until.size() > refusing) pod_waits_ = true;  // the webhook must hear of it soon
}

void Loop::scan(Snapshot snapshot, Time now) {
  if (shutting_down_) return;
  last_scan_ = now;
  pod_waits_ = false;
  const auto report = std::make_shared<const Report>(std::move(snapshot), memory_, policy_, now);
  latest_ = report;
  if (actions_) {
    commit(report->plan, memory_);
    actions_->carry_out(report, now);
    place(report->plan.runs, now);
    if (report->plan.has_news_for_runs) look_at(now);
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
  memory_.runs.forget_calls();
  if (role_ == ControllerRole::Observe || shutting_down_) return;
  actions_.emplace(policy_, memory_, effects_, last_call_id_);
  run_calls_.emplace(runs_policy(policy_), memory_.runs, effects_, last_call_id_);
}

// The marks stay for the next leader, which may be at work on them already.
void Loop::stop_leading(Time now) {
  leads_ = false;
  actions_.reset();
  run_calls_.reset();
  memory_.down.removals.clear();
  for (PendingCommand& pending : memory_.cluster.pending_commands) {
    if (!pending.answered) pending.answered = now;
  }
}

}  // namespace stepdown
