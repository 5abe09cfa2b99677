#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"

namespace stepdown::engines {

std::optional<Classification> job(const PodMetadata& pod) {
  const std::string name = pod.owner_kind == "Job" ? pod.owner_name : pod.label("batch.kubernetes.io/job-name");
  if (name.empty()) return std::nullopt;
  return Classification{{.engine = Engine::Job, .role = Role::Build, .job = without_generated_suffix(name)},
                        {.run = name}};
}

}  // namespace stepdown::engines
