#include "core/scaledown/group_timers.hpp"

#include <algorithm>

namespace stepdown {

void GroupTimers::share() {
  std::vector<Time*> youngest_first;
  for (std::vector<Timer>* timers : {&empty, &retiring}) {
    for (Timer& timer : *timers) youngest_first.push_back(&timer.since);
  }
  std::ranges::stable_sort(youngest_first, std::greater{}, [](const Time* since) { return *since; });
  std::ranges::sort(freed);
  for (std::size_t at = 0; at < std::min(freed.size(), youngest_first.size()); ++at) {
    *youngest_first[at] = std::min(*youngest_first[at], freed[at]);
  }

  std::ranges::stable_sort(empty, std::greater{}, &Timer::since);
  std::ranges::stable_sort(retiring, {}, &Timer::since);
  for (std::size_t at = 0; at < std::min(empty.size(), retiring.size()); ++at) {
    if (retiring[at].since < empty[at].since) std::swap(retiring[at].since, empty[at].since);
  }
}

}  // namespace stepdown
