#include "core/model/error.hpp"
#include "core/model/priority.hpp"
#include "io/codec/decode.hpp"
#include "io/codec/fields.hpp"
#include "io/codec/pod_spec.hpp"

namespace stepdown {
namespace {

LimitRangeItem decode_limit_item(Json item) {
  return {.min = decode_resource_list(item["min"]),
          .max = decode_resource_list(item["max"]),
          .max_ratio = decode_resource_list(item["maxLimitRequestRatio"]),
          .default_limit = decode_resource_list(item["default"]),
          .default_request = decode_resource_list(item["defaultRequest"])};
}

void take_run_resources(Node& node) {
  if (node.capacity.others.contains(kRunMillicores)) node.run_resources = RunResources::Limited;
  if (node.allocatable.get(kRunMillicores) >= Quantity::units(kUnlimitedRunMillicores))
    node.run_resources = RunResources::Unlimited;
  for (Resources* list : {&node.capacity, &node.allocatable}) {
    for (const Symbol& resource : {kRunMillicores, kRunMemory}) list->others.erase(resource);
  }
}

// With what the DaemonSet controller and the API server add to every pod that is made from the template.
PodSpec decode_daemon_spec(Json pod_template, const Pod& pod) {
  PodSpec spec = decode_pod_spec(pod_template, pod);
  if (pod_template["spec"]["priorityClassName"].string() == "system-node-critical")
    spec.priority = kNodeCriticalPriority;
  NodeRules rules = *spec.node_rules;
  for (const char* condition : {"not-ready", "unreachable"}) {
    rules.tolerations.push_back({fmt::format("node.kubernetes.io/{}", condition), std::nullopt, Effect::NoExecute});
  }
  for (const char* condition : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
    rules.tolerations.push_back({fmt::format("node.kubernetes.io/{}", condition), std::nullopt, Effect::NoSchedule});
  }
  spec.node_rules = Shared{std::move(rules)};
  return spec;
}

}  // namespace

Node decode_node(Json object) {
  const Json metadata = object["metadata"];
  const Json spec = object["spec"];
  const Json status = object["status"];
  Node node{.name = metadata["name"].text(),
            .uid = metadata["uid"].text(),
            .provider_id = spec["providerID"].text(),
            .labels = decode_labels(metadata["labels"]),
            .annotations = decode_short_annotations(metadata["annotations"]),
            .capacity = Resources::from(decode_resource_list(status["capacity"])),
            .created = decode_time(metadata["creationTimestamp"]).value_or(Time{}),
            .cordoned = spec["unschedulable"].boolean(),
            .terminating = static_cast<bool>(metadata["deletionTimestamp"])};
  node.allocatable =
      status["allocatable"] ? Resources::from(decode_resource_list(status["allocatable"])) : node.capacity;
  node.ready_changed = node.created;
  take_run_resources(node);
  for (const Json& taint : spec["taints"].items()) {
    const auto effect = decode_effect(taint["effect"]);
    if (!effect) throw Error("the taint {} has no effect", taint["key"].text());
    if (taint["key"].text() == kClosedTaint) {
      node.closed = true;
    } else {
      node.taints.push_back({taint["key"].text(), taint["value"].text(), *effect});
    }
  }
  for (const Json& condition : status["conditions"].items()) {
    const std::string_view type = condition["type"].string();
    const std::string value = condition["status"].text();
    const bool holds = value == "True" || value == "true";  // YAML reads an unquoted True as a boolean
    if (type == "Ready") {
      node.ready = holds;
      node.ready_changed = decode_time(condition["lastTransitionTime"]).value_or(node.created);
    } else if (type.ends_with("Ready") ? value == "False" || value == "false" : holds) {
      node.impaired = node.impaired || type == "DiskPressure" || type == "NetworkUnavailable";
      node.conditions.push_back({type, decode_time(condition["lastTransitionTime"]).value_or(node.created)});
    }
  }
  return node;
}

Node decode_node_leniently(Json object) {
  try {
    return decode_node(object);
  } catch (const Error&) {
    return {.name = object["metadata"]["name"].text(),
            .uid = object["metadata"]["uid"].text(),
            .provider_id = object["spec"]["providerID"].text(),
            .ready = true,
            .cordoned = true,
            .undecodable = true};
  }
}

Namespace decode_namespace(Json object) {
  const Json metadata = object["metadata"];
  Namespace ns{metadata["name"].text(), decode_labels(metadata["labels"]),
               decode_short_annotations(metadata["annotations"])};
  ns.labels["kubernetes.io/metadata.name"] = ns.name;
  return ns;
}

LimitRange decode_limit_range(Json object) {
  LimitRange range{decode_namespace_of(object), object["metadata"]["name"].text()};
  for (const Json& item : object["spec"]["limits"].items()) {
    const std::string_view type = item["type"].string();
    if (type == "Container") {
      range.container = decode_limit_item(item);
    } else if (type == "Pod") {
      range.pod = decode_limit_item(item);
    } else if (type != "PersistentVolumeClaim" && type.find('/') == std::string_view::npos) {
      throw Error("a limit's type is \"{:.40}\", not Container, Pod or PersistentVolumeClaim", type);
    }
  }
  LimitRangeItem& item = range.container;
  item.default_limit.fill_from(item.max);
  item.default_request.fill_from(item.default_limit);
  item.default_request.fill_from(item.min);
  return range;
}

DisruptionBudget decode_budget(Json object) {
  const Json metadata = object["metadata"];
  const Json status = object["status"];
  // The eviction API refuses while the status lags the spec.
  const std::int64_t generation = metadata["generation"].integer();
  const bool current = status["observedGeneration"].integer(generation) >= generation;
  return {decode_namespace_of(object), metadata["name"].text(), decode_selector(object["spec"]["selector"]),
          current ? status["disruptionsAllowed"].int32() : 0};
}

Workload decode_workload(Json object, std::string_view kind) {
  const Json metadata = object["metadata"];
  Workload workload{kind, decode_namespace_of(object), metadata["name"].text(), object["spec"]["replicas"].int32(1)};
  if (kind == "DaemonSet") {
    Pod pod = decode_pod(object["spec"]["template"]);
    pod.ns = workload.ns;
    pod.name = workload.name.str();
    pod.traits = Shared{PodTraits{.controller = Owner{kind, workload.name}, .daemon = true}};
    pod.spec = Shared{decode_daemon_spec(object["spec"]["template"], pod)};
    workload.daemon_pod = std::make_shared<const Pod>(std::move(pod));
  }
  // A Deployment keeps its old ReplicaSets at zero, and a Job's pods are not moved.
  if (workload.replicas > 0 && kind != "Job") {
    workload.containers = Shared{decode_containers(object["spec"]["template"]["spec"])};
  }
  return workload;
}

ResourceSlice decode_resource_slice(Json object) { return {object["spec"]["nodeName"].text()}; }

}  // namespace stepdown
