#include "controller/providers/clusterapi/scaler.hpp"

#include "core/model/error.hpp"
#include "io/log/log.hpp"

namespace stepdown::capi {
namespace {

constexpr int kMaxAttempts = 12;
constexpr Duration kPatience = 30s;
constexpr Duration kPauseGrowth = 50ms;
// An API server abandons a request after this long, by default.
constexpr Duration kRequestLifetime = 1min;

}  // namespace

Outcome Scaler::resize(const Ref& group, const Resize& resize, const std::stop_token& stop) {
  const auto judge = [&](const Fleet& fleet, bool outcome_unknown) -> Step {
    if (outcome_unknown && fleet.scalable->replicas == resize.to) return outcome::Done{};
    return next_step(fleet, resize);
  };
  return pursue(group, judge, stop);
}

Outcome Scaler::remove(const Ref& group, const DeleteInstance& deletion, const std::stop_token& stop) {
  return pursue(group, [&](const Fleet& fleet, bool) { return next_step(fleet, deletion); }, stop);
}

void Scaler::tidy(const Ref& group, const std::stop_token& stop) {
  Turn& turn = turn_of(group);
  const std::unique_lock lock{turn.mutex, std::try_to_lock};
  if (!lock || Steady::now() < turn.in_doubt_until) return;
  const auto reading = management_.read(group, stop);
  for (const auto& machine : reading ? reading->fleet.stale_marks() : All<Machine>{}) {
    set_mark(*machine, false, stop);
    log::info("{}: lifted our delete-machine annotation from {}, which stays", group.str(), machine->name);
  }
}

Scaler::Turn& Scaler::turn_of(const Ref& group) {
  const std::scoped_lock lock{turns_mutex_};
  return turns_[group];
}

// Each attempt reads afresh, and its write holds only for the version that it read. So of a write whose reply was
// lost and the writes that follow it, at most one takes effect.
Outcome Scaler::pursue(const Ref& group, const Judge& judge, const std::stop_token& stop) {
  const auto start = Steady::now();
  Turn& turn = turn_of(group);
  const std::scoped_lock lock{turn.mutex};
  ProviderFault fault{"Timeout", "earlier commands took too long"};
  bool outcome_unknown = false;
  for (int attempt = 0; attempt < kMaxAttempts && since(start) < kPatience; ++attempt) {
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
      const kube::Reply reply = write(*reading, std::get<Write>(step), stop);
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

kube::Reply Scaler::write(const Management::Reading& reading, const Write& write, const std::stop_token& stop) const {
  if (write.victim && write.victim->mark == Mark::None) set_mark(*write.victim, true, stop);
  for (const auto& machine : write.stale_marks) set_mark(*machine, false, stop);
  if (!may_write_()) throw Error("this controller has stopped acting");
  return management_.set_replicas(reading, write.replicas, stop);
}

void Scaler::set_mark(const Machine& machine, bool marked, const std::stop_token& stop) const {
  if (!may_write_()) throw Error("this controller has stopped acting");
  management_.set_mark(machine, marked, stop).expect_ok("annotate the Machine " + machine.name);
}

}  // namespace stepdown::capi
