#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/model/containers.hpp"
#include "core/model/work.hpp"

namespace stepdown {

inline constexpr std::string_view kSizingAnnotation = "stepdown.dev/sizing";
inline constexpr std::string_view kSizedAnnotation = "stepdown.dev/sized";

// A pod on its way into the cluster, as far as sizing reads it.
struct Submission {
  Symbol ns;
  std::string name;
  PodContainers spec;                // as the webhook sees it, with the API server's defaults filled in
  PodContainers sent;                // the same containers, with only the values that the author sent
  std::string mode;                  // kSizingAnnotation
  std::optional<std::string> sized;  // kSizedAnnotation
  bool author_sent_sized = false;
  Work work;
};

}  // namespace stepdown
