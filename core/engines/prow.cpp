#include "core/engines/engines.hpp"

namespace stepdown::engines {

std::optional<Classification> prow(const PodMetadata& pod) {
  constexpr std::string_view kJob = "prow.k8s.io/job";
  if (pod.label("created-by-prow") != "true" && !pod.has_label(kJob)) return std::nullopt;
  // The label is cut to 63 characters, and the annotation is whole.
  const std::string name = pod.annotation(kJob);
  return Classification{{.engine = Engine::Prow, .role = Role::Build, .job = name.empty() ? pod.label(kJob) : name},
                        {.run = pod.label("prow.k8s.io/id")}};
}

}  // namespace stepdown::engines
