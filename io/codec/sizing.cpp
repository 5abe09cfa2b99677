#include "io/codec/sizing.hpp"

#include <algorithm>
#include <map>

#include "core/model/error.hpp"
#include "io/codec/decode.hpp"
#include "io/codec/fields.hpp"

namespace stepdown {
namespace {

// Removes the text up to the separator, and that, from the front.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), front.size() + separator.size()));
  return front;
}

bool mentions(std::string_view text, std::string_view word) { return text.find(word) != std::string_view::npos; }

bool was_oom_killed(const Json& container) {
  return container["state"]["terminated"]["reason"].string() == "OOMKilled" ||
         container["lastState"]["terminated"]["reason"].string() == "OOMKilled";
}

}  // namespace

ResourceQuota decode_resource_quota(Json object) {
  const Json spec = object["spec"];
  ResourceQuota quota{decode_namespace_of(object), object["metadata"]["name"].text(),
                      decode_resource_list(spec["hard"]), decode_resource_list(object["status"]["used"])};
  // The API server enforces the status, which follows the spec a little later.
  quota.hard.fill_from(decode_resource_list(object["status"]["hard"]));
  for (const Json& scope : spec["scopes"].items()) quota.scopes.push_back({scope.text()});
  for (const Json& expression : spec["scopeSelector"]["matchExpressions"].items()) {
    QuotaScope scope{expression["scopeName"].text(), expression["operator"].text()};
    for (const Json& value : expression["values"].items()) scope.values.push_back(value.text());
    quota.scopes.push_back(std::move(scope));
  }
  return quota;
}

bool has_task_resources(Json task_run) {
  const Json resources = task_run["spec"]["computeResources"];
  return !resources["requests"].members().empty() || !resources["limits"].members().empty();
}

PodUsage decode_pod_usage(Json metrics) {
  const std::optional<Time> at = decode_time(metrics["timestamp"]);
  if (!at) throw Error("a reading has no timestamp");
  PodUsage usage{decode_namespace_of(metrics), metrics["metadata"]["name"].text(), *at};
  for (const Json& container : metrics["containers"].items()) {
    const ResourceList amounts = decode_resource_list(container["usage"]);
    if (amounts.get(kCpu) < Quantity{} || amounts.get(kMemory) < Quantity{}) throw Error("a reading is negative");
    usage.cpu += amounts.get(kCpu);
    usage.memory += amounts.get(kMemory);
  }
  return usage;
}

PodContainers decode_original_requests(Json annotations, const PodContainers& containers) {
  const std::string text = annotations[kChangedAnnotation].text();
  if (text.empty()) return {};
  PodContainers original = containers;
  std::map<std::string_view, ResourceList*> requests;
  for (auto* list : {&original.containers, &original.init_containers}) {
    for (Container& container : *list) requests[container.name] = &container.resources.requests;
  }
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view entry = take_until(rest, ", ");
    const auto container = requests.find(take_until(entry, " "));
    if (container == requests.end()) continue;
    const Symbol resource = take_until(entry, " ");
    const std::optional<Quantity> before = Quantity::parse(take_until(entry, " to "));
    const Quantity* current = container->second->find(resource);
    if (before && *before >= Quantity{} && current != nullptr && Quantity::parse(entry) == *current) {
      (*container->second)[resource] = *before;
    }
  }
  return original == containers ? PodContainers{} : original;
}

bool starts_containers(Json pod_spec) {
  const auto nests = [](const Json& container) {
    return container["securityContext"]["privileged"].boolean() || container["name"].text() == "dind" ||
           mentions(container["image"].text(), "dind");
  };
  const auto is_runtime_socket = [](const Json& volume) {
    return volume["hostPath"]["path"].text().ends_with(".sock");
  };
  return std::ranges::any_of(pod_spec["containers"].items(), nests) ||
         std::ranges::any_of(pod_spec["initContainers"].items(), nests) ||
         std::ranges::any_of(pod_spec["volumes"].items(), is_runtime_socket);
}

Failure decode_failure(Json pod_status) {
  if (std::ranges::any_of(pod_status["containerStatuses"].items(), was_oom_killed) ||
      std::ranges::any_of(pod_status["initContainerStatuses"].items(), was_oom_killed)) {
    return Failure::OomKilled;
  }
  if (pod_status["phase"].string() != "Failed") return Failure::None;
  // The kubelet gives the same reason to a pod that it never admitted, and to one that passed its own storage limit.
  const std::string message = pod_status["message"].text();
  const bool by_pressure =
      mentions(message, "low on resource") || !(mentions(message, "limit") || mentions(message, "had condition"));
  return pod_status["reason"].string() == "Evicted" && by_pressure ? Failure::Evicted : Failure::Error;
}

void add_sizing_traits(Json pod, const Work& work, PodTraits& traits) {
  traits.starts_containers = !work.job.empty() && starts_containers(pod["spec"]);
  const Json annotations = pod["metadata"]["annotations"];
  if (!annotations[kChangedAnnotation]) return;
  const PodContainers sized = decode_containers(pod["spec"]);
  const PodContainers original = decode_original_requests(annotations, sized);
  if (original.containers.empty()) return;
  const Resources given_back = effective_request(original) - effective_request(sized);
  traits.cpu_given_back = given_back.cpu;
  traits.memory_given_back = given_back.memory;
}

}  // namespace stepdown
