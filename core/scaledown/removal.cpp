#include "core/scaledown/removal.hpp"

#include <algorithm>
#include <array>

#include "core/cluster/marks.hpp"
#include "core/model/overloaded.hpp"
#include "core/scaledown/drain_rules.hpp"

namespace stepdown {
namespace {

// What a kubelet gets beyond a pod's grace period to report it gone.
constexpr Duration kExitHeadroom = 30s;

}  // namespace

std::string_view name_of(RemovalEnd end) {
  constexpr std::array kNames{"Removed", "Aborted", "FailedToMark", "FailedToEvict", "FailedToDelete", "InDoubt"};
  return kNames.at(static_cast<std::size_t>(end));
}

Removal::Removal(RemovalOrder order, RemovalPolicy policy, std::int32_t expendable_cutoff, Time now)
    : order_(std::move(order)), policy_(std::move(policy)), expendable_cutoff_(expendable_cutoff), last_look_(now) {}

RemovalStep Removal::first_step() const {
  if (order_.resumed) return step::Recheck{policy_.delay_after_taint};
  return step::TaintAndCordon{};
}

RemovalStep Removal::marked(const Fault& fault) {
  if (fault) return undo(RemovalEnd::FailedToMark, *fault);  // the write may have got through
  return step::Recheck{policy_.delay_after_taint};
}

RemovalStep Removal::looked(const Node* node, const All<Pod>& pods, Time now) {
  last_look_ = now;
  if (node == nullptr || node->uid != order_.node_uid) return step::End{{RemovalEnd::Aborted, "the node is gone"}};
  if (Fault why = objection(*node, pods, now)) return call_off(std::move(*why));
  if (auto step = drain(*node, pods, now)) return *step;
  if (auto step = evict_daemons(pods)) return *step;
  if (!drained_at_) {
    drained_at_ = now;
    return step::Recheck{};
  }
  if (delays_deletion(*node) && now - *drained_at_ < policy_.deletion_delay_timeout) {
    return step::Recheck{policy_.look_interval};
  }
  std::ranges::copy_if(pods, std::back_inserter(result_.lost_builds),
                       [&](const PodPtr& pod) { return order_.lost_builds.contains(pod->uid) && !pod->finished(); });
  return step::Delete{};
}

Fault Removal::objection(const Node& node, const All<Pod>& pods, Time now) const {
  if (node.find_taint(kDeletionTaint) == nullptr) return "its deletion taint was taken off";
  if (const auto annotation = keep_annotation(node)) return fmt::format("it is now annotated {}", *annotation);
  for (const PodPtr& pod : pods) {
    if (is_negligible(*pod, expendable_cutoff_, now) || (!node.ready && order_.lost_builds.contains(pod->uid)))
      continue;
    if (const auto block = protection(*pod, now)) return sentence(BlockingPod{pod.get(), *block});
    if (!pod->traits->daemon && !pod->traits->mirror && !order_.evictions.contains(pod->uid)) {
      return fmt::format("{} is on it, and was not in the plan", pod->key());
    }
  }
  return std::nullopt;
}

std::optional<RemovalStep> Removal::drain(const Node& node, const All<Pod>& pods, Time now) {
  All<Pod> left;
  std::ranges::copy_if(pods, std::back_inserter(left), [&](const PodPtr& pod) {
    // The kubelet of an unready node will never say that a pod has ended.
    return order_.evictions.contains(pod->uid) && !pod->finished() && (node.ready || !pod->terminating());
  });
  if (left.empty()) return std::nullopt;

  const std::size_t band = band_of(*std::ranges::min(left, {}, [&](const PodPtr& pod) { return band_of(*pod); }));
  if (std::exchange(band_, band) != band) {
    band_began_ = now;
    refusal_.reset();
  }
  step::Evict evict;
  for (const PodPtr& pod : left) {
    if (band_of(*pod) != band) continue;
    if (!pod->terminating()) {
      evict.evictions.push_back(eviction_of(pod));
    } else if (now > *pod->deletion_deadline + kExitHeadroom) {
      return undo(RemovalEnd::FailedToEvict, fmt::format("{} did not end within its grace period", pod->key()));
    }
  }
  if (evict.evictions.empty()) return step::Recheck{policy_.look_interval};
  if (refusal_ && now - band_began_ >= policy_.eviction_time) return undo(RemovalEnd::FailedToEvict, *refusal_);
  return evict;
}

// They go last, so that a log collector sees the others out, and no one waits for them.
std::optional<RemovalStep> Removal::evict_daemons(const All<Pod>& pods) {
  if (std::exchange(daemons_evicted_, true)) return std::nullopt;
  const bool by_default = order_.empty() ? policy_.evict_daemons_if_empty : policy_.evict_daemons_if_occupied;
  step::Evict evict;
  for (const PodPtr& pod : pods) {
    const PodTraits& traits = *pod->traits;
    if (traits.daemon && traits.evict_daemon.value_or(by_default) && !is_build(*pod) && !pod->finished()) {
      evict.evictions.push_back(eviction_of(pod));
    }
  }
  if (evict.evictions.empty()) return std::nullopt;
  return evict;
}

std::size_t Removal::band_of(const Pod& pod) const {
  const auto above = std::ranges::upper_bound(policy_.bands, pod.spec->priority, {}, &DrainBand::priority);
  return std::max<std::ptrdiff_t>(above - policy_.bands.begin(), 1) - 1;
}

Eviction Removal::eviction_of(const PodPtr& pod) const {
  const Duration cap = policy_.bands[band_of(*pod)].max_grace;
  return {pod, cap > 0s ? std::min(pod->traits->grace_period, cap) : pod->traits->grace_period};
}

RemovalStep Removal::could_not_look(const std::string& fault, Time now) {
  if (now - last_look_ >= policy_.delay_after_taint + policy_.eviction_time)
    return undo(RemovalEnd::FailedToEvict, fault);
  return step::Recheck{policy_.look_interval};
}

RemovalStep Removal::evicted(const Fault& fault) {
  refusal_ = fault;
  return step::Recheck{daemons_evicted_ ? Duration{} : policy_.look_interval};
}

RemovalStep Removal::deleted(const Outcome& outcome) {
  result_.outcome = outcome;
  return match(
      outcome, [&](const outcome::Done&) -> RemovalStep { return step::End{result_}; },
      [&](const outcome::Outdated&) { return undo(RemovalEnd::Aborted, "its group has changed"); },
      [&](const outcome::Failed& failed) { return undo(RemovalEnd::FailedToDelete, failed.fault.message); },
      [&](const outcome::Unknown& unknown) -> RemovalStep {
        result_.end = RemovalEnd::InDoubt;
        result_.why = unknown.fault.message;
        return step::End{result_};
      });
}

RemovalStep Removal::call_off(std::string why) { return undo(RemovalEnd::Aborted, std::move(why)); }

RemovalStep Removal::undo(RemovalEnd end, std::string why) {
  result_.end = end;
  result_.why = std::move(why);
  result_.lost_builds.clear();
  return step::Untaint{};
}

// If it failed, a later pass finds the marks and resumes.
RemovalStep Removal::unmarked() { return step::End{result_}; }

}  // namespace stepdown
