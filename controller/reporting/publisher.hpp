#pragma once

#include <mutex>
#include <optional>

#include "controller/reporting/counters.hpp"
#include "controller/reporting/events.hpp"
#include "controller/reporting/gauges.hpp"
#include "controller/reporting/headroom.hpp"
#include "controller/reporting/node_time.hpp"
#include "controller/reporting/report.hpp"
#include "controller/reporting/runs.hpp"
#include "controller/reporting/status_map.hpp"
#include "controller/reporting/waiting.hpp"
#include "io/os/task_queues.hpp"

namespace stepdown {

// Tells the world what the leader sees and does: the log, events, metrics and the status ConfigMap.
class Publisher {
 public:
  Publisher(const kube::Config& config, Metrics& metrics, const ReportingOptions& options);

  [[nodiscard]] const ActivityMetrics& activity() const { return activity_; }

  void answered(const Answer& answer);
  void disrupted(const DisruptedBuild& build);
  // Returns the waits that have ended since the last pass.
  std::vector<EndedWait> planned(const Report& report, const Memory& memory, std::span<const GroupFailure> failures);
  void standing_by();
  void announce(const Events& events);

 private:
  void record(kube::Event event);
  void log_dry_run(const Plan& plan);
  void update_status(const Plan& plan, const ScaleUpMemory& memory);

  ReportingOptions options_;
  kube::Client client_;  // its own, so that events never use up the rate limit of a removal
  kube::EventRecorder recorder_;
  Announcer announcer_;
  ActivityMetrics activity_;
  PlanGauges gauges_;
  WaitReporter waits_;
  HeadroomReporter headroom_;
  RunMetrics runs_;
  NodeTimeMetrics node_time_;
  StatusText status_text_;
  std::string saved_scale_up_;
  std::string overview_;
  Time status_written_;
  std::mutex uid_mutex_;
  std::string status_uid_;
  std::optional<HaltReason> halt_;
  std::vector<std::string> intentions_;  // of a dry run, as last logged
  TaskQueues queues_;
};

}  // namespace stepdown
