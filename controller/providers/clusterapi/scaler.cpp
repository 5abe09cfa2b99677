#include "controller/providers/clusterapi/scaler.hpp"

#include "controller/providers/api/provider.hpp"
#include "core/model/error.hpp"
#include "io/log/log.hpp"

namespace stepdown::capi {
namespace {

constexpr int kMaxAttempts = 12;
constexpr Duration kResizePatience = 30s;
constexpr Duration kPauseGrowth = 50ms;
// An API server abandons a request after this long, by default.
constexpr Duration kRequestLifetime = 1min;

}  // namespace

Outcome Scaler::resize(const Ref& group, const Resize& resize, const std::stop_token& stop) {
  const auto judge = [&](const Fleet& fleet, bool outcome_unknown) -> Step {
    if (outcome_unknown && fleet.scalable->replicas == resize.to) return outcome::Done{};
    return next_step(fleet, resize);
  };
  return pursue(group, judge, kResizePatience, stop);
}

Outcome Scaler::remove(const Ref& group, const DeleteInstance& deletion, Registration as_seen,
                       const std::stop_token& stop) {
  const auto judge = [&](const Fleet& fleet, bool /*outcome_unknown*/) { return next_step(fleet, deletion, as_seen); };
  return pursue(group, judge, kMaxDeletionDelay, stop);
}

void Scaler::tidy(const Ref& group, const std::stop_token& stop) {
  Turn& turn = turn_of(group);
  const std::unique_lock lock{turn.mutex, std::try_to_lock};
  if (!lock || Steady::now() < turn.in_doubt_until) return;
  const auto reading = management_.read(group, stop);
  for (const auto& machine : reading ? reading->fleet.stale_marks() : All<Machine>{}) {
    lift_mark(*machine, stop);
    log::info("{}: lifted our delete-machine annotation from {}, which stays", group.str(), machine->name);
  }
}

Scaler::Turn& Scaler::turn_of(const Ref& group) {
  const std::scoped_lock lock{turns_mutex_};
  return turns_[group];
}

// Each attempt reads afresh, and its write holds only for the version that it read. So of a write whose reply was
// lost and the writes that follow it, at most one takes effect.
Outcome Scaler::pursue(const Ref& group, const Judge& judge, Duration patience, const std::stop_token& stop) {
  const auto start = Steady::now();
  Turn& turn = turn_of(group);
  const std::scoped_lock lock{turn.mutex};
  if (since(start) >= patience) return outcome::Outdated{};
  ProviderFault fault{"Timeout", "the management cluster is too slow"};
  bool outcome_unknown = false;
  for (int attempt = 0; attempt < kMaxAttempts && since(start) < patience; ++attempt) {
    if (!sleep_for(stop, attempt * kPauseGrowth) || !may_write_()) {
      fault = {"Interrupted", "this controller has stopped acting"};
      break;
    }
    try {
      const auto reading = management_.read(group, stop);
      const Step step = reading ? judge(reading->fleet, outcome_unknown) : outcome::Outdated{};
      if (const auto* end = std::get_if<Outcome>(&step)) {
        if (!outcome_unknown || std::holds_alternative<outcome::Done>(*end)) return *end;
        break;
      }
      if (const auto* wait = std::get_if<Wait>(&step)) {
        fault = wait->why;
        continue;
      }
      const kube::Reply reply = write(*reading, std::get<Write>(step), outcome_unknown, stop);
      if (reply.ok()) return outcome::Done{};
      outcome_unknown = outcome_unknown || reply.outcome_unknown();
      fault = {"ApiError", "cannot set replicas: " + reply.message()};
      if (reply.status == 401 || reply.status == 403) break;
    } catch (const Error& error) {
      fault = {"ApiError", error.what()};
    }
  }
  if (!outcome_unknown) return outcome::Failed{fault};
  turn.in_doubt_until = Steady::now() + kRequestLifetime;
  return outcome::Unknown{fault};
}

kube::Reply Scaler::write(const Management::Reading& reading, const Write& change, bool& outcome_unknown,
                          const std::stop_token& stop) const {
  if (change.victim && change.victim->mark == Mark::None) {
    check_may_write();
    const kube::Reply reply = management_.set_mark(*change.victim, true, stop);
    // Where the mark alone ends the machine, we can no longer answer that nothing has changed.
    const bool mark_deletes = reading.fleet.scalable->mark_effect == MarkEffect::GoesAtOnce;
    outcome_unknown = outcome_unknown || (mark_deletes && (reply.ok() || reply.outcome_unknown()));
    reply.expect_ok("annotate the Machine " + change.victim->name);
  }
  for (const auto& machine : change.stale_marks) lift_mark(*machine, stop);
  check_may_write();
  return management_.set_replicas(reading, change.replicas, stop);
}

void Scaler::check_may_write() const {
  if (!may_write_()) throw Error("this controller has stopped acting");
}

void Scaler::lift_mark(const Machine& machine, const std::stop_token& stop) const {
  check_may_write();
  management_.set_mark(machine, false, stop).expect_ok("annotate the Machine " + machine.name);
}

}  // namespace stepdown::capi
