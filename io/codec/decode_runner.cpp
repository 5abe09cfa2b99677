#include <algorithm>

#include "io/codec/decode.hpp"
#include "io/codec/fields.hpp"

namespace stepdown {

Runner decode_runner(Json object) {
  const Json metadata = object["metadata"];
  const Json status = object["status"];
  const bool asks_github = std::ranges::any_of(metadata["finalizers"].items(), [](const Json& finalizer) {
    return finalizer.string() == "ephemeralrunner.actions.github.com/runner-registration-finalizer";
  });
  return {.ns = decode_namespace_of(object),
          .name = metadata["name"].text(),
          .uid = metadata["uid"].text(),
          .resource_version = metadata["resourceVersion"].text(),
          // ARC has set jobId only since 0.13.
          .has_job = !status["jobId"].text().empty() || status["jobRequestId"].integer() != 0,
          .safe_to_delete = asks_github && status["runnerId"].integer() != 0,
          .terminating = static_cast<bool>(metadata["deletionTimestamp"])};
}

}  // namespace stepdown
