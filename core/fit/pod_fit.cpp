#include "core/fit/pod_fit.hpp"

#include <algorithm>
#include <map>

namespace stepdown {
namespace {

PodFit judge_unplaced(Ledger& ledger, const Pod& pod) {
  const Fitter fitter = ledger.fitter(pod);
  PodFit fit{.pin = fitter.pinned()};
  std::map<FilterFailure, std::vector<NodeId>> nodes_by_reason;
  for (NodeId node = 0; node < ledger.size(); ++node) {
    if (!ledger.present(node)) continue;
    if (fitter.fits(node)) {
      fit.fits.push_back(node);
      continue;
    }
    for (FilterFailure& failure : fitter.why_not(node)) nodes_by_reason[std::move(failure)].push_back(node);
    if (fitter.suits(node) && ledger.fits_by_preempting(pod, node)) fit.fits_by_preempting.push_back(node);
  }
  for (auto& [failure, nodes] : nodes_by_reason) fit.reasons.push_back({failure, std::move(nodes)});
  return fit;
}

const filter::InsufficientResources* as_shortage(const FilterFailure& failure) {
  const auto* shortage = std::get_if<filter::InsufficientResources>(&failure);
  return shortage != nullptr && !shortage->even_if_empty ? shortage : nullptr;
}

}  // namespace

PodFit judge_fit(Ledger& ledger, const Pod& pod) {
  const Ledger::Mark before = ledger.mark();
  const auto home = ledger.find(pod.node);
  if (home && std::ranges::count(ledger.pods_on(*home), &pod) > 0) ledger.lift(pod, *home);
  PodFit fit = judge_unplaced(ledger, pod);
  ledger.rollback(before);
  return fit;
}

std::vector<PodFit::Reason> merge_shortages(const std::vector<PodFit::Reason>& reasons) {
  std::vector<PodFit::Reason> merged;
  std::map<Symbol, std::size_t> by_resource;
  for (const PodFit::Reason& reason : reasons) {
    const auto* shortage = as_shortage(reason.failure);
    const std::size_t place =
        shortage != nullptr ? by_resource.try_emplace(shortage->resource, merged.size()).first->second : merged.size();
    if (place == merged.size()) {
      merged.push_back(reason);
    } else {
      merged[place].failure = std::max(merged[place].failure, reason.failure);
      merged[place].nodes.insert(merged[place].nodes.end(), reason.nodes.begin(), reason.nodes.end());
    }
  }
  for (PodFit::Reason& reason : merged) std::ranges::sort(reason.nodes);
  return merged;
}

}  // namespace stepdown
