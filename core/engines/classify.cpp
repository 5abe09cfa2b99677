#include "core/engines/classify.hpp"

#include <array>

#include "core/engines/engines.hpp"

namespace stepdown {
namespace {

// Plain Jobs come last, because Buildkite and ARC's hooks make Jobs too.
constexpr std::array kEngines{engines::tekton, engines::arc,       engines::gitlab,     engines::argo, engines::jenkins,
                              engines::prow,   engines::buildkite, engines::woodpecker, engines::job};

Work by_engine(const PodMetadata& pod) {
  for (const auto recognize : kEngines) {
    if (std::optional<Work> work = recognize(pod)) return std::move(*work);
  }
  return {};
}

}  // namespace

Work classify(const PodMetadata& pod) {
  Work work = by_engine(pod);
  engines::apply_annotations(pod, work);
  engines::add_helpers(pod, work);
  return work;
}

}  // namespace stepdown
