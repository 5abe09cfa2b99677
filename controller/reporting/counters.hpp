#pragma once

// The metrics that count and time what the controller does.

#include "controller/reporting/disruption.hpp"
#include "core/loop/messages.hpp"
#include "io/metrics/metrics.hpp"

namespace stepdown {

class ActivityMetrics {
 public:
  ActivityMetrics(Metrics& metrics, Time now);

  void lead(bool leading) const { leader_.set(leading ? 1 : 0); }
  void passed(std::chrono::duration<double> took, Time now) const;
  void could_not_pass() const;
  void acted(const Plan& plan) const;
  void answered(const Answer& answer) const;
  void disrupted(DisruptionCause cause) const { builds_disrupted_({std::string{name_of(cause)}}).add(); }
  void failed(const GroupFailure& failure) const { failed_scale_ups_({failure.fault.code}).add(); }

 private:
  void count_removal(const answer::Removed& removal) const;
  void count_command(const answer::Cloud& cloud) const;

  Gauge leader_;
  Gauge last_pass_;
  Counter builds_lost_;
  Counters builds_disrupted_;
  Counter fallback_nodes_;
  Counters removals_;

  Gauges last_activity_;
  Histogram duration_;
  Summary duration_quantiles_;
  Counters errors_;
  Counter scaled_up_;
  Counters scaled_down_;
  Counters failed_scale_ups_;
  Counter unregistered_removed_;
  Counters evicted_;
  Counters skipped_;
};

}  // namespace stepdown
