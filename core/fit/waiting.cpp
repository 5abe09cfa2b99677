#include "core/fit/waiting.hpp"

#include <algorithm>

namespace stepdown {
namespace {

bool must_be_beside(const Pod& pod, const Pod& other) {
  const bool is_its_anchor = other.work->role == Role::Anchor && other.ns == pod.ns && !pod.ties.anchor.empty() &&
                             other.ties.anchor == pod.ties.anchor;
  return is_its_anchor || std::ranges::any_of(pod.spec->affinity, [&](const PodAffinityTerm& term) {
           return term.selector && term.selector->matches(*other.labels);
         });
}

}  // namespace

bool fits_once_builds_end(Ledger& ledger, const Pod& pod, const Pin& pin) {
  const Ledger::Mark before = ledger.mark();
  for (const NodeId node : pin.nodes) {
    std::vector<const Pod*> leaving;
    std::ranges::copy_if(ledger.pods_on(node), std::back_inserter(leaving), [&](const Pod* other) {
      return other == &pod || other->traits->booked_room || is_headroom(*other) ||
             ((is_build(*other) || other->terminating()) && !must_be_beside(pod, *other));
    });
    for (const Pod* other : leaving) ledger.lift(*other, node);
  }
  const Fitter fitter = ledger.fitter(pod);
  const bool fits = std::ranges::any_of(pin.nodes, [&](NodeId node) { return fitter.fits(node); });
  ledger.rollback(before);
  return fits;
}

}  // namespace stepdown
