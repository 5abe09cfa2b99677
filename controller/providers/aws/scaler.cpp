#include "controller/providers/aws/scaler.hpp"

#include <algorithm>

#include "controller/providers/api/provider.hpp"
#include "controller/providers/common/syntax.hpp"

namespace stepdown::aws {
namespace {

// Followed by the desired capacity that would do without it.
constexpr std::string_view kPlaceholder = "i-placeholder-";

bool keeps(const Asg& group, const std::string& id) {
  const auto instance = std::ranges::find(group.instances, id, &Instance::id);
  return instance != group.instances.end() && instance->state != InstanceState::Deleting;
}

}  // namespace

Outcome Scaler::resize(const Resize& command, const std::stop_token& stop) {
  const Asg group = current(command.group, stop);
  if (group.desired != command.from) return outcome::Outdated{};
  if (command.to < command.from) return lower_desired(group, command.to, stop);
  // A termination beside this may lower the capacity first. At worst we then buy an instance more.
  if (group.launch_suspended) return outcome::Outdated{};
  forgive_failures_before(group.name, wall_now());
  return set_desired(group.name, command.to, stop);
}

Outcome Scaler::delete_instance(const DeleteInstance& command, const std::stop_token& stop) {
  const Deadline send_by = Steady::now() + kMaxDeletionDelay;
  const std::string& id = command.instance;
  const Asg group = current(command.group, stop);
  if (id.starts_with(kPlaceholder)) {
    const int capacity = parse_count(id.substr(kPlaceholder.size()), "a placeholder's number");
    return capacity < group.desired ? lower_desired(group, capacity, stop) : outcome::Done{};
  }
  // The call takes no token, and a second would lower the capacity again.
  if (!keeps(group, id)) return outcome::Done{};
  return write(
      command.group, [&] { api_.terminate_and_decrement(id, send_by, stop); },
      [&](const Asg& after) { return !keeps(after, id); }, stop);
}

Scaler::Shortfall Scaler::shortfall_of(const Asg& group, const std::stop_token& stop) {
  const bool whole = count_live(group.instances) >= group.desired;
  // Not up to now: this listing may be older than a resize that has already failed.
  const Time from = forgive_failures_before(group.name, whole ? wall_now() - 1min : Time{});
  if (whole) return {};
  const LaunchActivity launches = api_.launch_activity(group.name, stop);
  if (launches.unlisted(group) > 0) return {};
  const std::optional<FailedLaunch>& failure = launches.failure;
  if (!failure || failure->began < from) return {.none_in_flight = true};

  std::vector<Instance> placeholders;
  for (int capacity = group.desired - 1; capacity >= count_live(group.instances); --capacity) {
    placeholders.push_back({.id = fmt::format("{}{}", kPlaceholder, capacity),
                            .state = InstanceState::Creating,
                            .launch_failure = {{"placeholder-cannot-be-fulfilled", failure->message}},
                            .registration = Registration::NotYet});
  }
  return {true, std::move(placeholders)};
}

Asg Scaler::current(const Symbol& group, const std::stop_token& stop) {
  std::vector<Asg> found = api_.groups_named({group.str()}, stop);
  if (found.empty()) throw CloudError(ErrorClass::Refused, "notFound", fmt::format("there is no group {}", group));
  return std::move(found.front());
}

// When the reply is lost, looks whether the write took effect.
Outcome Scaler::write(const Symbol& group, const std::function<void()>& call,
                      const std::function<bool(const Asg&)>& shows, const std::stop_token& stop) {
  try {
    call();
  } catch (const CloudError& lost) {
    if (lost.error_class != ErrorClass::Unclear) throw;
    try {
      if (shows(current(group, stop))) return outcome::Done{};
    } catch (const Error& error) {
      log::warn("cannot tell whether {} has changed: {}", group, error.what());
    }
    throw;
  }
  return outcome::Done{};
}

Outcome Scaler::set_desired(const std::string& group, int capacity, const std::stop_token& stop) {
  return write(
      group, [&] { api_.set_desired_capacity(group, capacity, stop); },
      [&](const Asg& after) { return after.desired == capacity; }, stop);
}

// Whenever a group has more instances than it desires, AWS chooses which to end.
Outcome Scaler::lower_desired(const Asg& group, int capacity, const std::stop_token& stop) {
  const auto [before, expected] = with_launches(group.name, stop);
  if (before.desired != group.desired || expected > capacity) return outcome::Outdated{};
  // Lowering part of the way is no safer: the launch that is in flight may be for several instances.
  if (expected > count_live(before.instances)) return outcome::Outdated{};
  set_desired(group.name, capacity, stop);

  // AWS retries a failed launch by itself, and may have begun one in that instant. If so, make room for it again.
  try {
    const auto [after, coming] = with_launches(group.name, stop);
    if (after.desired != capacity || coming <= capacity) return outcome::Done{};
    set_desired(group.name, std::min(coming, group.desired), stop);
    return coming >= group.desired ? Outcome{outcome::Outdated{}} : outcome::Done{};
  } catch (const Error& error) {
    log::warn("cannot tell whether {} began a launch as its capacity was lowered: {}", group.name, error.what());
    return outcome::Done{};
  }
}

std::pair<Asg, int> Scaler::with_launches(const std::string& group, const std::stop_token& stop) {
  // In this order, a launch that ends in between shows in one or the other.
  const LaunchActivity launches = api_.launch_activity(group, stop);
  Asg asg = current(group, stop);
  const int expected = count_live(asg.instances) + launches.unlisted(asg);
  return {std::move(asg), expected};
}

// Returns the time from which they count. When we first see a group, that is a minute ago.
Time Scaler::forgive_failures_before(const std::string& group, Time time) {
  const std::scoped_lock lock{mutex_};
  Time& from = failures_count_from_.try_emplace(group, wall_now() - 1min).first->second;
  return from = std::max(from, time);
}

}  // namespace stepdown::aws
