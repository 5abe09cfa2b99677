#include "webhook/patch.hpp"

#include <algorithm>
#include <set>

namespace stepdown::webhook {
namespace {

// No text of the pod's author reaches a path or a value, so nothing needs escaping.
class Additions {
 public:
  // "add" also replaces.
  void set(std::string_view parent, std::string_view key, std::string_view text) {
    begin(parent).append("/").append(key).append(R"(","value":")").append(text).append(R"("})");
  }

  void ensure_object(Json existing, const std::string& path) {
    if (!existing && made_.insert(path).second) begin(path).append(R"(","value":{}})");
  }

  std::string finish() && { return std::move(text_ += ']'); }

 private:
  std::string& begin(std::string_view path) {
    return text_.append(text_.empty() ? "[" : ",").append(R"({"op":"add","path":")").append(path);
  }

  std::string text_;
  std::set<std::string> made_;
};

}  // namespace

std::string json_patch(Json pod, const sizing::Sizing& sizing) {
  Additions patch;
  const std::vector<Json> containers = pod["spec"]["containers"].items();
  const std::vector<Json> inits = pod["spec"]["initContainers"].items();
  for (const sizing::Change& change : sizing.changes) {
    const Json resources = (change.init ? inits : containers).at(change.index)["resources"];
    const std::string_view side = change.of_limit ? "limits" : "requests";
    std::string path =
        fmt::format("/spec/{}/{}/resources", change.init ? "initContainers" : "containers", change.index);
    patch.ensure_object(resources, path);
    patch.ensure_object(resources[side], path.append("/").append(side));
    patch.set(path, change.resource.str(), format_amount(change.resource, change.after));
  }
  static_assert(kSizedAnnotation == "stepdown.dev/sized");
  patch.ensure_object(pod["metadata"], "/metadata");
  patch.ensure_object(pod["metadata"]["annotations"], "/metadata/annotations");
  patch.set("/metadata/annotations", "stepdown.dev~1sized", sizing.annotation);
  return std::move(patch).finish();
}

}  // namespace stepdown::webhook
