#include "webhook/patch.hpp"

#include <algorithm>
#include <set>
#include <span>

#include <fmt/compile.h>

#include "core/cluster/marks.hpp"
#include "core/model/neighbour.hpp"
#include "core/packing/fill_order.hpp"
#include "io/json/json_string.hpp"

namespace stepdown::webhook {
namespace {

class Operations {
 public:
  // "add" also replaces. The text must need no escaping.
  void set(std::string_view parent, std::string_view key, std::string_view text) {
    begin(parent).append("/").append(key).append(R"(","value":")").append(text).append(R"("})");
  }

  // With no text, the annotation is removed. `key` is as a JSON pointer writes it.
  void annotate(Json existing, std::string_view key, const std::string& text) {
    const std::string path = fmt::format("/metadata/annotations/{}", key);
    if (!text.empty()) {
      set_json(path, json_string(text));
    } else if (existing) {
      remove(path);
    }
  }

  void set_json(std::string_view path, std::string_view json) {
    begin(path).append(R"(","value":)").append(json) += '}';
  }

  void ensure_object(Json existing, const std::string& path) {
    if (!existing && made_.insert(path).second) begin(path).append(R"(","value":{}})");
  }

  void append(Json existing, const std::string& list, std::string_view json) {
    existing ? set_json(list + "/-", json) : set_json(list, fmt::format("[{}]", json));
  }

  void remove(std::string_view path) { begin(path, "remove").append(R"("})"); }

  std::string finish() && { return text_.empty() ? "" : std::move(text_ += ']'); }

 private:
  std::string& begin(std::string_view path, std::string_view op = "add") {
    return text_.append(text_.empty() ? "[" : ",").append(R"({"op":")").append(op).append(R"(","path":")").append(path);
  }

  std::string text_;
  std::set<std::string> made_;
};

void add_sizing(Operations& patch, Json pod, const sizing::Sizing& sizing) {
  const std::vector<Json> containers = pod["spec"]["containers"].items();
  const std::vector<Json> inits = pod["spec"]["initContainers"].items();
  for (const sizing::Change& change : sizing.changes) {
    const Json resources = (change.init ? inits : containers).at(change.index)["resources"];
    const std::string_view side = change.of_limit ? "limits" : "requests";
    std::string path =
        fmt::format(FMT_COMPILE("/spec/{}/{}/resources"), change.init ? "initContainers" : "containers", change.index);
    patch.ensure_object(resources, path);
    patch.ensure_object(resources[side], path.append("/").append(side));
    patch.set(path, change.resource.str(), format_amount(change.resource, change.after));
  }
  static_assert(kSizedAnnotation == "stepdown.dev/sized" && kChangedAnnotation == "stepdown.dev/changed-requests");
  const Json annotations = pod["metadata"]["annotations"];
  patch.ensure_object(pod["metadata"], "/metadata");
  patch.ensure_object(annotations, "/metadata/annotations");
  patch.annotate(annotations[kSizedAnnotation], "stepdown.dev~1sized", sizing.annotation);
  patch.annotate(annotations[kChangedAnnotation], "stepdown.dev~1changed-requests", sizing.changed_requests);
}

void add_default_sizing(Operations& patch, Json pod, sizing::Mode default_sizing) {
  static_assert(kDefaultSizingAnnotation == "stepdown.dev/default-sizing");
  patch.ensure_object(pod["metadata"], "/metadata");
  patch.ensure_object(pod["metadata"]["annotations"], "/metadata/annotations");
  patch.set("/metadata/annotations", "stepdown.dev~1default-sizing", name(default_sizing));
}

void add_protection(Operations& patch, Json metadata, std::span<const std::string_view> annotations) {
  patch.ensure_object(metadata, "/metadata");
  patch.ensure_object(metadata["annotations"], "/metadata/annotations");
  const auto add = [&](std::string_view key, std::string_view value) {
    patch.set("/metadata/annotations", std::string{key}.replace(key.find('/'), 1, "~1"), value);
  };
  for (const std::string_view key : annotations) add(key, protecting_value(key));
  add(kProtectedAnnotation, fmt::to_string(fmt::join(annotations, ",")));
}

// The API server refuses a pod that has both, and a later webhook may have named a node since we added the gate.
void drop_gate_of_bound_pod(Operations& patch, Json spec) {
  if (spec["nodeName"].string().empty()) return;
  const std::vector<Json> gates = spec["schedulingGates"].items();
  const auto ours = std::ranges::find(gates, kRunGate, [](Json gate) { return gate["name"].string(); });
  if (ours != gates.end()) patch.remove(fmt::format("/spec/schedulingGates/{}", ours - gates.begin()));
}

void add_preferences(Operations& patch, Json pod, std::span<const std::vector<Symbol>> tiers) {
  std::string terms;
  for (std::size_t tier = 0; tier < tiers.size(); ++tier) {
    std::string hosts;
    for (const Symbol& host : tiers[tier]) hosts.append(hosts.empty() ? "" : ",").append(json_string(host.str()));
    terms += fmt::format(R"({}{{"weight":{},"preference":{{"matchExpressions":[)"
                         R"({{"key":"kubernetes.io/hostname","operator":"In","values":[{}]}}]}}}})",
                         tier == 0 ? '[' : ',', weight_of_tier(tier), hosts);
  }
  const Json affinity = pod["spec"]["affinity"];
  patch.ensure_object(affinity, "/spec/affinity");
  patch.ensure_object(affinity["nodeAffinity"], "/spec/affinity/nodeAffinity");
  patch.set_json(fmt::format("/spec/affinity/nodeAffinity/{}", kPreferredTerms), terms + "]");
}

// Terms are alternatives, so each needs the requirement.
void add_removal_rule(Operations& patch, Json affinity) {
  const std::string path = fmt::format("/spec/affinity/nodeAffinity/{}", kRequiredTerms);
  const std::string rule = fmt::format(R"({{"key":"{}","operator":"DoesNotExist"}})", kRemovalLabel);
  const Json required = affinity["nodeAffinity"][kRequiredTerms];
  if (!required) {
    patch.ensure_object(affinity, "/spec/affinity");
    patch.ensure_object(affinity["nodeAffinity"], "/spec/affinity/nodeAffinity");
    patch.set_json(path, fmt::format(R"({{"nodeSelectorTerms":[{{"matchExpressions":[{}]}}]}})", rule));
    return;
  }
  const auto is_of_label = [](Json expression) { return expression["key"].string() == kRemovalLabel.str(); };
  const std::vector<Json> terms = required["nodeSelectorTerms"].items();
  for (std::size_t index = 0; index < terms.size(); ++index) {
    const Json expressions = terms[index]["matchExpressions"];
    // An empty term matches no node, and with our rule it would match nearly all.
    const bool is_empty = expressions.items().empty() && terms[index]["matchFields"].items().empty();
    if (is_empty || std::ranges::any_of(expressions.items(), is_of_label)) continue;
    patch.append(expressions, fmt::format("{}/nodeSelectorTerms/{}/matchExpressions", path, index), rule);
  }
}

}  // namespace

std::string json_patch(Json pod, const sizing::Sizing& sizing, const Placement& placement) {
  Operations patch;
  if (sizing.outcome == sizing::Outcome::Sized) add_sizing(patch, pod, sizing);
  if (const Json spec = pod["spec"]) {
    if (placement.run.gate) {
      patch.append(spec["schedulingGates"], "/spec/schedulingGates", fmt::format(R"({{"name":"{}"}})", kRunGate));
    }
    if (placement.default_sizing != sizing::Mode::Share) add_default_sizing(patch, pod, placement.default_sizing);
    if (placement.run.tolerate) {
      patch.append(spec["tolerations"], "/spec/tolerations",
                   fmt::format(R"({{"key":"{}","operator":"Exists","effect":"NoSchedule"}})", kClosedTaint));
    }
    if (!placement.preferred.empty()) add_preferences(patch, pod, placement.preferred);
    if (placement.avoids_removals) add_removal_rule(patch, spec["affinity"]);
    if (!placement.protection.empty()) add_protection(patch, pod["metadata"], placement.protection);
    drop_gate_of_bound_pod(patch, spec);
  }
  return std::move(patch).finish();
}

}  // namespace stepdown::webhook
