#include "io/codec/tekton_tasks.hpp"

#include <fmt/ranges.h>

#include "core/model/error.hpp"
#include "io/codec/fields.hpp"
#include "io/codec/runs.hpp"
#include "io/codec/yaml.hpp"
#include "io/net/base64.hpp"

namespace stepdown {
namespace {

Requirements decode_tekton_requirements(Json resources) {
  constexpr std::size_t kMaxResourcesOfAStep = 64;
  return {decode_resource_list(resources["requests"], kMaxResourcesOfAStep),
          decode_resource_list(resources["limits"], kMaxResourcesOfAStep)};
}

Time creation_of(Json object) { return decode_time(object["metadata"]["creationTimestamp"]).value_or(Time{}); }

}  // namespace

std::vector<Json> tekton_items(Json list) {
  constexpr std::size_t kMaxItems = 500;
  std::vector<Json> items = list.items();
  if (items.size() > kMaxItems) throw Error("it has more than {} {}", kMaxItems, list.key());
  return items;
}

// A resolver hands over a Task as its author wrote it, and v1beta1 has the shorter name for this field.
Requirements decode_compute_resources(Json owner) {
  return decode_tekton_requirements(owner["computeResources"] ? owner["computeResources"] : owner["resources"]);
}

std::vector<Container> decode_steps(Json list) {
  std::vector<Container> steps;
  for (const Json& step : tekton_items(list)) steps.push_back({step["name"].text(), decode_compute_resources(step)});
  return steps;
}

Shared<tekton::TaskSpec> decode_task_spec(Json spec) {
  return Shared{tekton::TaskSpec{decode_compute_resources(spec["stepTemplate"]), decode_steps(spec["steps"]),
                                 decode_steps(spec["sidecars"])}};
}

Symbol resolver_reference(std::string_view resolver, Json params) {
  std::set<std::string> in_order;
  for (const Json& param : params.items()) {
    in_order.insert(fmt::format("{}={}", param["name"].text(), param["value"] ? param["value"].dump() : ""));
  }
  return fmt::format("{}: {}", resolver, fmt::join(in_order, " "));
}

tekton::TaskDefinition decode_task(Json task) {
  return {decode_namespace_of(task), task["metadata"]["name"].text(), creation_of(task),
          decode_task_spec(task["spec"])};
}

tekton::TaskDefinition decode_resolution_request(Json request) {
  JsonParser parser;
  const Json fetched = parser.parse(yaml_to_json(net::decode_base64(request["status"]["data"].string())));
  if (!fetched.is_object() || fetched["kind"].text() != "Task") return {};
  const std::string resolver = request["metadata"]["labels"]["resolution.tekton.dev/type"].text();
  return {decode_namespace_of(request), resolver_reference(resolver, request["spec"]["params"]), creation_of(request),
          decode_task_spec(fetched["spec"])};
}

tekton::Defaults decode_tekton_defaults(Json config_map) {
  // Any tenant could make a ConfigMap of this name in its own namespace.
  const std::string ns = decode_namespace_of(config_map).str();
  if (config_map["metadata"]["name"].text() != "config-defaults" ||
      (ns != "tekton-pipelines" && ns != "openshift-pipelines"))
    return {};
  JsonParser parser;
  const Json entries = parser.parse(yaml_to_json(config_map["data"]["default-container-resource-requirements"].text()));
  tekton::Defaults defaults;
  for (const Json& entry : entries.members()) {
    defaults.containers.push_back({std::string{entry.key()}, decode_tekton_requirements(entry)});
  }
  return defaults;
}

}  // namespace stepdown
