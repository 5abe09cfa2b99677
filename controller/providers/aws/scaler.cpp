#include "controller/providers/aws/scaler.hpp"

#include <algorithm>

#include "controller/providers/cloud/polling.hpp"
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
  if (command.to > command.from) forgive_failures_before(group.name, wall_now());
  return set_desired(group, command.to, stop);
}

Outcome Scaler::delete_instance(const DeleteInstance& command, const std::stop_token& stop) {
  const std::string& id = command.instance;
  const Asg group = current(command.group, stop);
  if (id.starts_with(kPlaceholder)) {
    const int capacity = parse_count(id.substr(kPlaceholder.size()), "a placeholder's number");
    return capacity < group.desired ? set_desired(group, capacity, stop) : outcome::Done{};
  }
  // The call takes no token, and a second would lower the capacity again.
  if (!keeps(group, id)) return outcome::Done{};
  return write(
      command.group, [&] { api_.terminate_and_decrement(id, stop); },
      [&](const Asg& after) { return !keeps(after, id); }, stop);
}

std::vector<Instance> Scaler::failed_launches(const Asg& group, const std::stop_token& stop) {
  const bool whole = count_live(group.instances) >= group.desired;
  // Not up to now: this listing may be older than a resize that has already failed.
  const Time from = forgive_failures_before(group.name, whole ? wall_now() - 1min : Time{});
  if (whole) return {};
  const std::optional<FailedLaunch> failure = api_.last_failed_launch(group.name, stop);
  if (!failure || failure->began < from) return {};

  std::vector<Instance> placeholders;
  for (int capacity = group.desired - 1; capacity >= count_live(group.instances); --capacity) {
    placeholders.push_back({.id = fmt::format("{}{}", kPlaceholder, capacity),
                            .state = InstanceState::Creating,
                            .launch_failure = {{"placeholder-cannot-be-fulfilled", failure->message}}});
  }
  return placeholders;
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

Outcome Scaler::set_desired(const Asg& group, int capacity, const std::stop_token& stop) {
  // Below its instances, AWS would pick one to end.
  if (capacity < group.desired && capacity < count_live(group.instances)) return outcome::Outdated{};
  return write(
      group.name, [&] { api_.set_desired_capacity(group.name, capacity, stop); },
      [&](const Asg& after) { return after.desired == capacity; }, stop);
}

// Returns the time from which they count. When we first see a group, that is a minute ago.
Time Scaler::forgive_failures_before(const std::string& group, Time time) {
  const std::scoped_lock lock{mutex_};
  Time& from = failures_count_from_.try_emplace(group, wall_now() - 1min).first->second;
  return from = std::max(from, time);
}

}  // namespace stepdown::aws
