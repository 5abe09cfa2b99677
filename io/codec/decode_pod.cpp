#include <algorithm>

#include "core/model/error.hpp"
#include "io/codec/decode.hpp"
#include "io/codec/fields.hpp"
#include "io/codec/pod_spec.hpp"
#include "io/codec/pod_status.hpp"
#include "io/codec/runs.hpp"
#include "io/codec/sizing.hpp"

namespace stepdown {
namespace {

std::optional<Owner> decode_controller(Json metadata) {
  const Json owner = find_controller(metadata);
  if (!owner) return std::nullopt;
  // Only what is ever looked up, so that the pods of different runs can share their traits.
  const std::string kind = owner["kind"].text();
  if (kind == "TaskRun" || kind == "Workflow" || kind == "ProwJob") return Owner{kind};
  return Owner{kind, owner["name"].text(), kind == "EphemeralRunner" ? owner["uid"].text() : ""};
}

SafeToEvict parse_safe_to_evict(std::string_view value) {
  if (value == "true") return SafeToEvict::Yes;
  if (value == "false") return SafeToEvict::No;
  return value == "on-completion" ? SafeToEvict::OnCompletion : SafeToEvict::Unset;
}

Symbol first_local_volume(Json volumes, std::string_view disposable) {
  for (const Json& volume : volumes.items()) {
    const Json empty_dir = volume["emptyDir"];
    if (!volume["hostPath"] && (!empty_dir || empty_dir["medium"].string() == "Memory")) continue;
    const std::string name = volume["name"].text();
    if (fmt::format(",{},", disposable).find(fmt::format(",{},", name)) == std::string::npos) return name;
  }
  return {};
}

// In the words of Volcano, of KAI, and of the scheduler plugins' coscheduling.
Symbol decode_gang(Json metadata) {
  for (const char* key : {"scheduling.k8s.io/group-name", "pod-group-name"}) {
    if (const Json name = metadata["annotations"][key]) return name.text();
  }
  for (const char* key : {"scheduling.x-k8s.io/pod-group", "pod-group.scheduling.sigs.k8s.io"}) {
    if (const Json name = metadata["labels"][key]) return name.text();
  }
  return {};
}

// Takes the webhook's annotations out of the traits, and leaves its author's.
void take_out_protection(Json annotations, PodTraits& traits) {
  const std::string ours = annotations[kProtectedAnnotation].text();
  if (ours.empty()) return;
  const auto is_ours = [&](std::string_view key) {
    return ours.find(key) != std::string::npos && annotations[key].text() == protecting_value(key);
  };
  if (is_ours(kDoNotDisruptAnnotation)) traits.do_not_disrupt.reset();
  if (is_ours(kSafeToEvictAnnotation)) traits.safe_to_evict = SafeToEvict::Unset;
  const bool is_on = is_ours(kDoNotDisruptAnnotation) || is_ours(kSafeToEvictAnnotation);
  traits.protection = is_on ? Protection::On : Protection::Lifted;
}

PodTraits decode_traits(Json metadata, Json spec, const Work& work) {
  const Json annotations = metadata["annotations"];
  const std::string_view restart = spec["restartPolicy"].string();
  PodTraits traits{
      .controller = decode_controller(metadata),
      .runs_to_completion = restart == "Never" || restart == "OnFailure",
      .mirror = static_cast<bool>(annotations["kubernetes.io/config.mirror"]),
      .daemon = annotations["cluster-autoscaler.kubernetes.io/daemonset-pod"].text() == "true",
      .safe_to_evict = parse_safe_to_evict(annotations[kSafeToEvictAnnotation].text()),
      .local_volume = first_local_volume(
          spec["volumes"], annotations["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"].text()),
      .grace_period = std::chrono::seconds{std::clamp<std::int64_t>(spec["terminationGracePeriodSeconds"].integer(30),
                                                                    0, INT32_MAX)},
      .scale_up_delay =
          parse_duration(annotations["cluster-autoscaler.kubernetes.io/pod-scale-up-delay"].text()).value_or(0s)};
  if (traits.controller && traits.controller->kind.str() == "DaemonSet") traits.daemon = true;
  // An affinity assistant has a StatefulSet to itself, whose name would keep it from sharing its traits. Its template
  // is of no account either, unless the pod may be evicted and made again.
  if (traits.controller && work.placeholder && traits.safe_to_evict != SafeToEvict::Yes) traits.controller->name = {};
  if (const Json evict = annotations["cluster-autoscaler.kubernetes.io/enable-ds-eviction"]) {
    traits.evict_daemon = evict.text() == "true";
  }
  traits.gang = decode_gang(metadata);
  const std::string protection = annotations[kDoNotDisruptAnnotation].text();
  traits.do_not_disrupt = protection == "true" ? Duration::max() : parse_duration(protection);
  take_out_protection(annotations, traits);
  traits.placeholder_shape = metadata["labels"][kPlaceholderLabel].text();
  return traits;
}

AnchorTraits decode_anchor_traits(Json metadata, Json spec, const Resources& request) {
  AnchorTraits traits{.stated = decode_stated_demand(metadata),
                      .priority_class = spec["priorityClassName"].text(),
                      .default_sizing = metadata["annotations"][kDefaultSizingAnnotation].text()};
  for (const Json& each : spec["affinity"]["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"].items()) {
    traits.preferences.push_back({each["weight"].int32(), decode_node_selector_term(each["preference"])});
  }
  for (const Json& container : spec["containers"].items()) {
    const Json booked = container["resources"]["limits"];
    if (!booked[kRunMillicores.str()]) continue;
    const Quantity cpu = Quantity::millis(decode_quantity(booked[kRunMillicores.str()]).to_units());
    const Quantity memory = booked[kRunMemory.str()] ? decode_quantity(booked[kRunMemory.str()]) : Quantity{};
    traits.stated = {std::max(cpu - request.cpu, Quantity{}), std::max(memory - request.memory, Quantity{})};
    traits.requests_run_resources = true;
  }
  return traits;
}

Symbol decode_let_in_to(Json spec) {
  Symbol node;
  for (const Json& toleration : spec["tolerations"].items()) {
    if (toleration["key"].text() != kClosedTaint) continue;
    if (toleration["operator"].string() == "Exists") return kEveryNode;
    node = toleration["value"].text();
  }
  return node;
}

Pod decode_identity(Json object) {
  const Json metadata = object["metadata"];
  return {.ns = decode_namespace_of(object),
          .name = metadata[metadata["name"] ? "name" : "generateName"].text(),
          .uid = metadata["uid"].text(),
          .node = object["spec"]["nodeName"].text()};
}

}  // namespace

Pod decode_pod(Json object) {
  const Json metadata = object["metadata"];
  const Json spec = object["spec"];
  Pod pod = decode_identity(object);
  pod.labels = Shared{decode_labels(metadata["labels"])};
  pod.spec = Shared{decode_pod_spec(object, pod)};
  auto [work, ties] = decode_work(object, pod.spec->affinity);
  pod.work = Shared{std::move(work)};
  pod.ties = std::move(ties);
  PodTraits traits = decode_traits(metadata, spec, *pod.work);
  add_sizing_traits(object, *pod.work, traits);
  if (pod.work->may_be_anchor()) traits.anchor = Shared{decode_anchor_traits(metadata, spec, pod.spec->request)};
  pod.traits = Shared{std::move(traits)};
  pod.let_in_to = decode_let_in_to(spec);
  pod.created = decode_time(metadata["creationTimestamp"]).value_or(Time{});
  pod.deletion_deadline = decode_time(metadata["deletionTimestamp"]);
  add_pod_status(spec, object["status"], pod);
  return pod;
}

Pod decode_pod_leniently(Json object) {
  try {
    return decode_pod(object);
  } catch (const Error& error) {
    Pod pod = decode_identity(object);
    pod.spec = Shared{PodSpec{.unmodelled = error.what()}};
    pod.traits = Shared{PodTraits{.undecodable = true}};
    pod.has_run_gate = object["spec"]["schedulingGates"].is_array() &&
                       object["spec"]["schedulingGates"].dump().find(kRunGate) != std::string::npos;
    return pod;
  }
}

}  // namespace stepdown
