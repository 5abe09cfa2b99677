#include "io/edits/merge_patch.hpp"

#include "io/edits/edits.hpp"

namespace stepdown {

JsonTree read_and_patch(const kube::Client& client, const PatchTarget& target, const PatchMaker& make_patch,
                        const kube::Call& call, JsonTree known) {
  constexpr int kNotFound = 404;
  constexpr int kConflict = 409;
  constexpr int kMaxAttempts = 8;
  for (int attempt = 1;; ++attempt) {
    if (known.is_null()) {
      const kube::Reply read = client.get(target.path, call);
      if (read.status == kNotFound) return {};
      read.expect_ok(target.action);
      known = JsonTree::parse(read.body);
    }
    const JsonTree object = std::exchange(known, {});
    if (!target.uid.empty() && object.at("metadata").at("uid") != target.uid) return {};
    JsonTree patch = make_patch(object);
    if (patch.is_null()) return {};
    patch["metadata"]["resourceVersion"] = object.at("metadata").at("resourceVersion");
    const kube::Reply written = client.patch(target.path + target.subresource, kube::Patch::Merge, patch.dump(), call);
    if (written.status == kNotFound) return {};
    if (written.status == kConflict && attempt < kMaxAttempts) continue;
    written.expect_ok(target.action);
    return JsonTree::parse(written.body);
  }
}

bool is_refusal(const std::exception& error) {
  const auto* refused = dynamic_cast<const kube::StatusError*>(&error);
  if (refused == nullptr) return false;
  // An admission webhook that is down refuses everything, and the API server calls that an internal error.
  const bool by_webhook = std::string_view{error.what()}.find("webhook") != std::string_view::npos;
  return refused->status == 400 || refused->status == 403 || refused->status == 422 ||
         (refused->status == 500 && by_webhook);
}

}  // namespace stepdown
