#include "controller/reporting/publisher.hpp"

#include <unordered_set>

#include "controller/reporting/overview.hpp"
#include "controller/saved/groups.hpp"
#include "controller/saved/scale_up.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

// How often a status that has not changed is written.
constexpr Duration kStatusHeartbeat = 9s;

// These recur on every pass or for every node, and the events are the place to read them.
bool is_routine(const kube::Event& event) {
  return event.reason.ends_with("TriggerScaleUp") || event.reason == "TriggeredScaleUp" ||
         event.reason == "ScaleDownBlocked" || event.reason == "MaxNodesTotalReached" ||
         event.reason == "ClusterUnhealthy";
}

std::string subject_of(const kube::Event& event) {
  const kube::ObjectRef& about = event.about;
  return with_job(about.ns.empty() ? about.name : about.ns + "/" + about.name, event.job);
}

}  // namespace

Publisher::Publisher(const kube::Config& config, Metrics& metrics, const ReportingOptions& options)
    : options_(options),
      client_(config, options.rate_limit),
      recorder_(client_, options.component, options.duplicate_events ? 0min : 5min),
      announcer_(options_.status),
      activity_(metrics, wall_now()),
      gauges_(metrics, options),
      waits_(metrics, options.scan_interval),
      headroom_(metrics),
      runs_(metrics),
      node_time_(metrics, options.prices) {}

void Publisher::announce(const Events& events) {
  for (const kube::Event& event : events) {
    const auto level = event.type == kube::EventType::Warning ? log::Level::Warn : log::Level::Info;
    if (!is_routine(event) || log::enabled(log::Level::Debug)) {
      const std::string subject = event.about == options_.status ? "" : subject_of(event) + ": ";
      log::write(level, fmt::format("{}{}: {}", subject, event.reason, event.message));
    }
    record(event);
  }
}

void Publisher::record(kube::Event event) {
  if (event.about == options_.status) {
    if (!options_.write_status) return;
    const std::scoped_lock lock{uid_mutex_};
    event.about.uid = status_uid_;  // `kubectl describe` finds events by it
  }
  recorder_.record(std::move(event));
}

void Publisher::answered(const Answer& answer) {
  activity_.answered(answer);
  if (const auto* notice = std::get_if<RunNotice>(&answer)) runs_.count(*notice);
  announce(announcer_.answered(answer));
}

void Publisher::disrupted(const DisruptedBuild& build) {
  activity_.disrupted(build.cause);
  announce(Announcer::disrupted(build));
}

std::vector<EndedWait> Publisher::planned(const Report& report, const Memory& memory,
                                          std::span<const GroupFailure> failures) {
  const Plan& plan = report.plan;
  if (std::exchange(halt_, plan.halt) != plan.halt) {
    plan.halt ? log::warn("no node is removed: {}", sentence(*plan.halt)) : log::info("removals resume");
  }
  for (const GroupFailure& failure : failures) {
    activity_.failed(failure);
    announce(announcer_.failed(failure));
  }
  if (options_.role == ControllerRole::Scale) {
    activity_.acted(plan);
    announce(announcer_.actions(plan));
  }
  announce(announcer_.kept_instances(plan));
  if (options_.dry_run) {
    log_dry_run(plan);
  } else {
    announce(announcer_.verdicts(plan, options_.role));
  }
  activity_.lead(true);
  gauges_.show({report.snapshot, plan, memory});
  headroom_.planned(plan.headroom);
  runs_.planned(plan);
  node_time_.planned(report);
  if (options_.write_status) update_status(plan, memory.up);
  return waits_.planned(report);
}

void Publisher::standing_by() {
  activity_.lead(false);
  gauges_.clear();
  waits_.standing_by();
  headroom_.standing_by();
  runs_.standing_by();
  node_time_.standing_by();
}

void Publisher::log_dry_run(const Plan& plan) {
  const std::vector<std::string> last = std::exchange(intentions_, {});
  for (const Growth& growth : plan.scale_up.growths) {
    intentions_.push_back(fmt::format("grow {} from {} to {}", growth.group, growth.from, growth.from + growth.add));
  }
  for (const RemovalOrder& order : plan.removals)
    intentions_.push_back(fmt::format("{} {}", order.command ? "remove" : "give back", order.subject()));
  for (const NodeVerdict& judged : plan.nodes) {
    if (judged.as<verdict::Retiring>() != nullptr) intentions_.push_back(fmt::format("retire {}", judged.node->name));
  }
  for (const auto& [runner, node] : plan.dismissals) {
    intentions_.push_back(fmt::format("dismiss the idle runner {}/{} from {}", runner.ns, runner.name, node));
  }
  if (intentions_ == last) return;
  const std::unordered_set<std::string_view> before(last.begin(), last.end());
  for (const std::string& intention : intentions_) {
    if (!before.contains(intention)) log::info("dry run: would {}", intention);
  }
}

void Publisher::update_status(const Plan& plan, const ScaleUpMemory& memory) {
  std::string yaml = status_text_.render(plan);
  std::string scale_up = encode_scale_up(memory);
  std::string overview = encode_overview(plan, options_);
  // A busy cluster's overview differs in every pass, however early that comes.
  const Duration rest = overview != overview_ ? std::min(options_.scan_interval, kStatusHeartbeat) : kStatusHeartbeat;
  if (!status_text_.changed() && scale_up == saved_scale_up_ && plan.time - status_written_ < rest) return;
  status_written_ = plan.time;
  saved_scale_up_ = scale_up;
  overview_ = std::move(overview);

  StatusData data{{"status", std::move(yaml)}};
  data.emplace(kOverviewKey, dated_overview(overview_, plan.time));
  data.emplace(kSavedGroupsKey, encode_groups(plan, options_.prices));
  data.emplace(kSavedScaleUpKey, std::move(scale_up));
  queues_.clear("status");
  queues_.post("status", [this, data = std::move(data), now = plan.time](const std::stop_token& stop) {
    std::string uid = write_status(client_, options_.status, data, now, {stop});
    const std::scoped_lock lock{uid_mutex_};
    status_uid_ = std::move(uid);
  });
}

}  // namespace stepdown
