#include "core/profiles/learner.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace stepdown {
namespace {

constexpr std::size_t kMaxLatestBuilds = 2000;

// A container's recorded use goes this share of the way down to each lower figure.
constexpr std::int32_t kBuildsToFade = 20;

// A pod that is only bound has no status yet, and after that it waits for its images.
bool has_begun(const Pod& pod) {
  return !pod.node.empty() && (pod.phase != Phase::Pending || pod.started) && !pod.never_started && is_build(pod);
}

bool has_ended(const PodChange& change) {
  return change.before && has_begun(*change.before) && (!change.after || !is_build(*change.after));
}

std::optional<std::size_t> position_of(const Profile& profile, const BuildUsage& usage) {
  const auto found =
      std::ranges::find(profile.builds, usage.pod, [](const BuildRecord& each) { return each.usage.pod; });
  if (found == profile.builds.end()) return std::nullopt;
  return static_cast<std::size_t>(found - profile.builds.begin());
}

// A build has its record already if it was harmed while it ran, or if its containers were restarted after they ended.
void record_build(Profile& profile, BuildRecord build) {
  const auto known = position_of(profile, build.usage);
  if (!known) return append_record(profile.builds, build, kMaxBuildRecords);
  if (const Failure earlier = profile.builds[*known].usage.failure; is_harm(earlier)) build.usage.failure = earlier;
  profile.builds[*known] = build;
}

UseByContainer with_latest(const UseByContainer& earlier, const UseByContainer& latest, const PodContainers& spec) {
  UseByContainer merged;
  for (const auto* list : {&spec.containers, &spec.init_containers}) {
    for (const Container& container : *list) {
      const Symbol name = container.name;
      Size used = earlier.get(name);
      if (const Size* seen = latest.find(name)) {
        for (const auto amount : kAmounts) {
          used.*amount = std::max(seen->*amount, used.*amount - (used.*amount - seen->*amount) / kBuildsToFade);
        }
      }
      if (used != Size{}) merged[name] = used;
    }
  }
  return merged;
}

// If there are too many requests, the one that the fewest builds made gives way.
void record_containers(Profile& profile, const Pod& build, Size requested, const UseByContainer& used, Size room) {
  const Shared<AuthoredPod>& authored = build.traits->authored;
  const std::size_t containers = authored->spec.containers.size() + authored->spec.init_containers.size();
  if (containers == 0 || containers > kMaxContainersRecorded) return;
  const PodRecord* known = profile.find_pod(requested);
  PodRecord record = known != nullptr ? *known : PodRecord{requested};
  record.authored = authored;
  record.used = with_latest(record.used, used, authored->spec);
  if (room != Size{}) record.room = room;

  const auto builds_of = [&](const PodRecord& pod) {
    return std::ranges::count(profile.builds, pod.requested,
                              [](const BuildRecord& each) { return each.usage.requested; });
  };
  std::erase_if(profile.pods, [&](const PodRecord& pod) { return pod.requested == requested || builds_of(pod) == 0; });
  if (profile.pods.size() == kMaxPodRecords) profile.pods.erase(std::ranges::min_element(profile.pods, {}, builds_of));
  profile.pods.push_back(std::move(record));
}

}  // namespace

std::vector<PodChange> Learner::observe(const Objects& objects, Time now) {
  profiles_.sync(objects, now);
  std::vector<PodChange> changes = changes_.advance_to(objects.pods);
  std::vector<const Pod*> ended;
  runner_jobs_.observe(objects, now);
  node_rooms_.observe(objects.nodes, changes);
  for (const PodChange& change : changes) {
    if (has_ended(change) && !runner_jobs_.is_idle(*change.before)) ended.push_back(change.before.get());
  }
  std::ranges::sort(ended, {}, [](const Pod* build) { return std::tie(build->ns, build->name); });
  for (const Pod* build : ended) record_end(*build, now);
  last_pass_ = now;
  meter_.observe(objects, changes, runner_jobs_, now);

  for (const PodPtr& pod : objects.failed_pods) record_failure(*pod, now);

  if (!recalled_ && !objects.profiles.empty()) recall_durations();
  return changes;
}

void Learner::record_end(const Pod& pod, Time now) {
  const std::optional<Time> job_began = runner_jobs_.job_began(pod);
  const Duration duration = std::max(last_pass_ - job_began.value_or(pod.running_since()), Duration{});
  if (!pod.work->placeholder) all_builds_.add(latest_.emplace_back(duration));
  for (; latest_.size() > kMaxLatestBuilds; latest_.pop_front()) all_builds_.remove(latest_.front());

  const auto key = ProfileKey::of(pod.ns, *pod.work);
  Profile* profile = key ? profiles_.edit(*key, now) : nullptr;
  if (profile == nullptr) return;
  if (key->subject == Subject::Job) {
    BuildUsage usage = BuildUsage::of(pod);
    const Measurement measured = meter_.measure(pod);
    usage.used = measured.used;
    usage.missed_percent = measured.missed_percent;
    usage.had_job = job_began.has_value();
    profile->engine = pod.work->engine;
    record_build(*profile, {duration, usage});
    record_containers(*profile, pod, usage.requested, measured.containers, node_rooms_.of(pod.node));
  } else {
    append_record(profile->builds, {.duration = duration}, kMaxBuildRecords);
  }
}

// The news may come before the build ends, or after. Harm is written at once, because a retry may be on its way.
void Learner::record_failure(const Pod& pod, Time now) {
  const auto key = ProfileKey::of(pod.ns, *pod.work);
  if (!key || key->subject != Subject::Job) return;
  const BuildUsage usage = BuildUsage::of(pod);
  const bool harmed = is_harm(usage.failure);
  const Profile* known = profiles_.find(*key);
  const auto position = known != nullptr ? position_of(*known, usage) : std::nullopt;
  if (position) {
    const Failure recorded = known->builds[*position].usage.failure;
    if (recorded == usage.failure || is_harm(recorded)) return;
  } else if (!harmed) {
    return;
  }
  using enum ProfileStore::Urgency;
  Profile* profile = profiles_.edit(*key, now, harmed ? Urgent : Routine);
  if (profile == nullptr) return;
  profile->engine = pod.work->engine;
  if (position) {
    profile->builds[*position].usage.failure = usage.failure;
  } else {
    append_record(profile->builds, {.usage = usage}, kMaxBuildRecords);
    record_containers(*profile, pod, usage.requested, {}, node_rooms_.of(pod.node));
  }
}

// After a restart, the latest few builds of each job stand for those that we saw before.
void Learner::recall_durations() {
  recalled_ = true;
  if (latest_.size() >= kMaxLatestBuilds) return;
  const std::vector<ProfilePtr> all = profiles_.all();
  for (std::size_t newer = 0; newer < kMaxBuildRecords; ++newer) {
    for (const ProfilePtr& profile : all) {
      if (profile->key.subject != Subject::Job || newer >= profile->builds.size()) continue;
      all_builds_.add(latest_.emplace_front(profile->builds[profile->builds.size() - 1 - newer].duration));
      if (latest_.size() == kMaxLatestBuilds) return;
    }
  }
}

}  // namespace stepdown
