#include "core/profiles/durations.hpp"

#include <algorithm>
#include <numeric>

namespace stepdown {

Durations::Durations(std::vector<Duration> durations) : sorted_(std::move(durations)) {
  std::ranges::sort(sorted_);
  sum_tails();
}

void Durations::add(Duration duration) {
  sorted_.insert(std::ranges::upper_bound(sorted_, duration), duration);
  sum_tails();
}

void Durations::remove(Duration duration) {
  sorted_.erase(std::ranges::lower_bound(sorted_, duration));
  sum_tails();
}

void Durations::sum_tails() {
  tail_sums_.resize(sorted_.size());
  std::partial_sum(sorted_.rbegin(), sorted_.rend(), tail_sums_.rbegin());
}

std::optional<Duration> Durations::mean_left(Duration age, std::size_t least) const {
  const auto first = static_cast<std::size_t>(std::ranges::upper_bound(sorted_, age) - sorted_.begin());
  const std::size_t longer = sorted_.size() - first;
  if (longer == 0 || longer < least) return std::nullopt;
  return tail_sums_[first] / static_cast<std::int64_t>(longer) - age;
}

}  // namespace stepdown
