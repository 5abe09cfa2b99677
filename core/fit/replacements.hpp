#pragma once

// What the pods that workloads make from now on will ask for.

#include <vector>

#include "core/fit/identity.hpp"
#include "core/model/objects.hpp"

namespace stepdown {

// Points into the Objects.
class Replacements {
 public:
  explicit Replacements(const Objects& objects);

  // The pod's own request, raised to that of its workload's template with its namespace's LimitRange defaults. The
  // pod may have been shrunk in place, or the template changed; what admission added to it will be added again.
  // Valid until the next call.
  [[nodiscard]] const Resources& request_of(const Pod& pod);

 private:
  [[nodiscard]] const Resources& template_request(const PodContainers& containers, const Symbol& ns);

  ByIdentities<3, const PodContainers*> templates_;    // by their workload's kind, namespace and name
  ByIdentity<std::vector<const LimitRange*>> ranges_;  // by namespace, in name order
  ByIdentities<2, Resources> template_requests_;       // by containers, and namespace if that has ranges
  Resources raised_;
};

}  // namespace stepdown
