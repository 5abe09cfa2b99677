#include "controller/journal/journal.hpp"

#include "controller/journal/pod_entry.hpp"
#include "controller/journal/store.hpp"
#include "io/codec/decode.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

// A standby keeps what it sees for this long, and writes it if it takes over: the leader may have died before it could.
constexpr Duration kFailoverTime = 2min;
constexpr Duration kLastWriteLimit = 2s;

// Every build, and any other pod that was moved against its will.
bool is_worth_keeping(const Pod& pod, const PodEntry& entry) {
  if (comes_with_node(pod) || pod.is_our_placeholder()) return false;
  const Role role = pod.work->role;
  return (role == Role::None ? pod.traits->runs_to_completion : role != Role::Service) ||
         entry.ending >= Ending::Disrupted;
}

}  // namespace

Journal::Journal(const kube::Config& config, kube::ObjectRef status, Duration interval, std::function<bool()> leads)
    : client_(config),
      status_(std::move(status)),
      interval_(interval),
      leads_(std::move(leads)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Journal::pod_ended(Json object, const Pod& pod) {
  try {
    PodEntry entry = pod_entry_of(object, pod, wall_now());
    if (!is_worth_keeping(pod, entry)) return;
    const std::scoped_lock lock{mutex_};
    news_.pods.push_back(std::move(entry));
  } catch (const Error& error) {
    log::debug("left a pod out of the journal: {}", error.what());
  }
}

void Journal::pod_gone(Json object) {
  try {
    pod_ended(object, decode_pod(object));
  } catch (const Error& error) {
    log::debug("left a pod out of the journal: {}", error.what());
  }
}

void Journal::planned(const Report& report, std::span<const EndedWait> ended_waits) {
  const std::scoped_lock lock{mutex_};
  std::ranges::move(witness_.planned(report, ended_waits), std::back_inserter(news_.nodes));
}

void Journal::answered(const Answer& answer) {
  const std::scoped_lock lock{mutex_};
  if (auto node = witness_.answered(answer, steady_now())) news_.nodes.push_back(std::move(*node));
}

JournalPage Journal::take_news() {
  const std::scoped_lock lock{mutex_};
  JournalPage news;
  news.add(std::exchange(news_, {}));
  for (PodEntry& pod : news.pods) witness_.complete(pod);
  return news;
}

void Journal::write(const kube::Call& call) {
  unwritten_.add(take_news());
  unwritten_.trim();
  if (!leads_()) {
    const auto is_old = [oldest = wall_now() - kFailoverTime](const auto& entry) { return entry.ended < oldest; };
    std::erase_if(unwritten_.pods, is_old);
    std::erase_if(unwritten_.nodes, is_old);
    unwritten_.left_out = 0;
    return;
  }
  if (unwritten_.empty()) return;
  try {
    append_to_journal(client_, status_, unwritten_, wall_now(), call);
    unwritten_ = {};
    is_failing_ = false;
  } catch (const Error& error) {
    if (call.stop.stop_requested() || std::exchange(is_failing_, true)) return;
    log::warn("explain will not know of what goes meanwhile: {}", error.what());
  }
}

void Journal::run(const std::stop_token& stop) {
  while (sleep_for(stop, interval_)) write({stop});
  write({.limit = kLastWriteLimit});
}

}  // namespace stepdown
