#include "core/fit/pod_fit.hpp"

#include <algorithm>
#include <map>

namespace stepdown {
namespace {

PodFit judge_unplaced(Ledger& ledger, const Pod& pod) {
  const Fitter fitter = ledger.fitter(pod);
  PodFit fit{.pin = fitter.pinned()};
  std::map<Misfit, std::vector<NodeId>> nodes_by_reason;
  for (NodeId node = 0; node < ledger.size(); ++node) {
    if (!ledger.present(node)) continue;
    if (fitter.fits(node)) {
      fit.fits.push_back(node);
      continue;
    }
    for (Misfit& misfit : fitter.why_not(node)) nodes_by_reason[std::move(misfit)].push_back(node);
    if (fitter.suits(node) && ledger.fits_by_preempting(pod, node)) fit.fits_by_preempting.push_back(node);
  }
  for (auto& [misfit, nodes] : nodes_by_reason) fit.reasons.push_back({misfit, std::move(nodes)});
  return fit;
}

const misfit::InsufficientResources* as_shortage(const Misfit& misfit) {
  const auto* shortage = std::get_if<misfit::InsufficientResources>(&misfit);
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
    const auto* shortage = as_shortage(reason.misfit);
    const std::size_t place =
        shortage != nullptr ? by_resource.try_emplace(shortage->resource, merged.size()).first->second : merged.size();
    if (place == merged.size()) {
      merged.push_back(reason);
    } else {
      merged[place].misfit = std::max(merged[place].misfit, reason.misfit);
      merged[place].nodes.insert(merged[place].nodes.end(), reason.nodes.begin(), reason.nodes.end());
    }
  }
  for (PodFit::Reason& reason : merged) std::ranges::sort(reason.nodes);
  return merged;
}

}  // namespace stepdown
