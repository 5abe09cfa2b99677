#include "controller/reporting/runs.hpp"

namespace stepdown {
namespace {

// Empty for the notices that are no mishap.
std::string mishap_name(RunNotice::Kind kind) {
  switch (kind) {
    case RunNotice::Kind::BadDemand: return "bad_demand";
    case RunNotice::Kind::LetGo: return "let_go";
    case RunNotice::Kind::Missed: return "missed_node";
    case RunNotice::Kind::RoomTaken: return "room_taken";
    case RunNotice::Kind::Booked:
    case RunNotice::Kind::Evicted: break;
  }
  return {};
}

}  // namespace

RunMetrics::RunMetrics(Metrics& metrics)
    : held_(metrics.gauge_set("stepdown_held_runs", "Runs whose anchors wait behind our scheduling gate.", {"cause"})),
      longest_hold_(metrics.gauge_set("stepdown_longest_hold_seconds", "For how long the oldest of them has been held.",
                                      {"cause"})),
      closed_nodes_(metrics.gauge_set("stepdown_closed_nodes", "Nodes that are closed to keep booked room.", {})),
      bookings_(metrics.counters("stepdown_bookings_total", "Runs that started with room booked for them.", {"basis"})),
      mishaps_(metrics.counters("stepdown_run_mishaps_total", "Times that a run did not get the room that it needs.",
                                {"kind"})) {
  for (const BookingBasis basis : kBookingBases) bookings_({std::string{name_of(basis)}});
  using enum RunNotice::Kind;
  for (const RunNotice::Kind kind : {BadDemand, LetGo, Missed, RoomTaken}) mishaps_({mishap_name(kind)});
}

void RunMetrics::planned(const Plan& plan) {
  GaugeValues counts{{{std::string{name_of(WaitCause::Placing)}}, 0}};
  GaugeValues ages = counts;
  for (const Wait& wait : plan.waits) {
    if (wait.pod->scheduling != Scheduling::Held) continue;
    const LabelValues cause{std::string{name_of(wait.reason.cause)}};
    const auto held = plan.runs.held.find(wait.pod);
    ++counts[cause];
    ages[cause] = std::max(ages[cause], to_seconds(held != plan.runs.held.end() ? plan.time - held->second.since
                                                                                : wait.length(plan.time)));
  }
  held_(counts);
  longest_hold_(ages);
  closed_nodes_({{{}, static_cast<double>(plan.runs.closed_nodes.size())}});
}

void RunMetrics::count(const RunNotice& notice) const {
  if (notice.kind == RunNotice::Kind::Booked) bookings_({notice.message}).add();
  if (const std::string mishap = mishap_name(notice.kind); !mishap.empty()) mishaps_({mishap}).add();
}

void RunMetrics::standing_by() {
  held_({});
  longest_hold_({});
  closed_nodes_({});
}

}  // namespace stepdown
