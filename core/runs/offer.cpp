#include "core/runs/offer.hpp"

#include "core/fit/schedulers.hpp"

namespace stepdown {

RunAdmission admit_to_run(const Pod& pod, const OfferTerms& terms) {
  if (!terms.holds_runs || !pod.node.empty() || terms.refusing.contains(pod.ns)) return {};
  if (!pod.work->may_be_anchor()) {
    return {.tolerate = pod.work->role == Role::Follower && terms.accepting.contains(pod.ns)};
  }
  RunAdmission admission{.gate = has_default_filters(*pod.spec) && pod.spec->unmodelled.empty()};
  const StatedDemand& stated = pod.traits->anchor->stated;
  const Compute asked{stated.cpu.value_or(Quantity{}), stated.memory.value_or(Quantity{})};
  if (!stated.fault.empty()) {
    admission.warning = fmt::format("{}, so it is ignored", stated.fault);
  } else if (terms.largest_node != Compute{} && !asked.fits_in(terms.largest_node)) {
    admission.warning = fmt::format("{}, so they are ignored", too_large_for_any_node(stated));
  }
  return admission;
}

std::string too_large_for_any_node(const StatedDemand& stated) {
  return fmt::format("this run's annotations ask for {}, which is more than any node has",
                     describe({stated.cpu.value_or(Quantity{}), stated.memory.value_or(Quantity{})}));
}

}  // namespace stepdown
