#include "controller/providers/clusterapi/objects.hpp"

#include <algorithm>
#include <charconv>

#include <absl/strings/ascii.h>

#include "controller/providers/common/syntax.hpp"
#include "core/model/error.hpp"
#include "io/codec/fields.hpp"

namespace stepdown::capi {
namespace {

std::optional<Ref> decode_owner(Json metadata) {
  for (const Json& owner : metadata["ownerReferences"].items()) {
    for (const Kind kind : kKinds) {
      if (owner["kind"].string() == name_of(kind)) return Ref{kind, metadata["namespace"].text(), owner["name"].text()};
    }
  }
  return std::nullopt;
}

std::optional<TemplateRef> decode_template_ref(Json ref, const std::string& ns) {
  if (!ref["name"]) return std::nullopt;
  TemplateRef decoded{ref["apiGroup"].text(), "", ref["kind"].text(), ns, ref["name"].text()};
  if (const auto parts = split(ref["apiVersion"].string(), '/'); decoded.api_group.empty() && parts.size() == 2) {
    decoded.api_group = parts[0];
    decoded.version = parts[1];
  }
  return decoded;
}

// Cluster API copies only these from a Machine to its Node.
bool reaches_node(std::string_view label) {
  const std::string domain = fmt::format(".{}", label.substr(0, label.find('/')));
  return domain == ".node-role.kubernetes.io" || domain.ends_with(".node-restriction.kubernetes.io") ||
         domain.ends_with(".node.cluster.x-k8s.io");
}

NodeTraits decode_traits(Json annotations, Json machine) {
  const auto stated = [&](std::string_view suffix) {
    return annotations[fmt::format("capacity.cluster-autoscaler.kubernetes.io/{}", suffix)];
  };
  NodeTraits traits{.labels = parse_labels(stated("labels").text()), .taints = parse_taints(stated("taints").text())};
  traits.states_taints = static_cast<bool>(stated("taints"));
  const std::pair<const char*, Symbol> amounts[] = {{"cpu", kCpu},
                                                    {"memory", kMemory},
                                                    {"ephemeral-disk", kEphemeralStorage},
                                                    {"maxPods", kPods},
                                                    {"gpu-count", stated("gpu-type").text()}};
  for (const auto& [suffix, resource] : amounts) {
    if (stated(suffix).text().empty() || resource.empty()) continue;
    traits.capacity[resource] = decode_quantity(stated(suffix));
  }
  for (const auto& [key, value] : decode_labels(machine["metadata"]["labels"])) {
    if (reaches_node(key.str()) && !traits.labels.contains(key)) traits.labels[key] = value;
  }
  for (const Json& taint : machine["spec"]["taints"].items()) {
    const auto effect = decode_effect(taint["effect"]);
    // Whatever its propagation: Cluster API sets an OnInitialization taint once, and never lifts it.
    if (effect) traits.taints.push_back({taint["key"].text(), taint["value"].text(), *effect});
  }
  return traits;
}

// Only MachineSets must honour the mark. AWS's pools, for one, hand their replicas to the cloud and never read it.
MarkEffect mark_effect_of_pool(Json pool) {
  const std::string kind = pool["spec"]["template"]["spec"]["infrastructureRef"]["kind"].text();
  if (kind == "AzureMachinePool") return MarkEffect::GoesAtOnce;
  const bool vouched_for = pool["metadata"]["annotations"]["stepdown.dev/honors-delete-machine"].text() == "true";
  return kind == "DockerMachinePool" || vouched_for ? MarkEffect::GoesFirst : MarkEffect::None;
}

// While spec.paused holds, a change of replicas is spread over the MachineSets whatever the strategy.
bool shrinks_oldest_set(Json spec) {
  const Json strategy = spec["strategy"] ? spec["strategy"] : spec["rollout"]["strategy"];
  return strategy["type"].string() == "OnDelete" && !spec["paused"].boolean();
}

int decode_revision(Json metadata) {
  const std::string text = metadata["annotations"]["machinedeployment.clusters.x-k8s.io/revision"].text();
  int revision = 0;
  std::from_chars(text.data(), text.data() + text.size(), revision);
  return revision;
}

bool has_pause_annotation(Json object, std::string_view api_group) {
  return static_cast<bool>(object["metadata"]["annotations"][fmt::format("{}/paused", api_group)]);
}

void decode_annotations(Scalable& scalable, Json object, std::string_view api_group) {
  const Json annotations = object["metadata"]["annotations"];
  const auto bound = [&](std::string_view which) {
    const Json value = annotations[fmt::format("{}/cluster-api-autoscaler-node-group-{}-size", api_group, which)];
    return value ? parse_count(value.text(), value.key()) : 0;
  };
  const int min = bound("min");
  const int max = bound("max");
  if (max < min) throw Error("its max-size of {} is less than its min-size of {}", max, min);
  scalable.min = min;
  scalable.max = max;
  scalable.options = parse_group_options([&](std::string_view option) {
    return annotations[fmt::format("{}/autoscaling-options-{}", api_group, option)].text();
  });
  scalable.traits = decode_traits(annotations, object["spec"]["template"]);
}

}  // namespace

std::string_view name_of(Kind kind) {
  switch (kind) {
    case Kind::MachineDeployment: return "MachineDeployment";
    case Kind::MachineSet: return "MachineSet";
    case Kind::MachinePool: return "MachinePool";
  }
  return "";
}

std::string plural_of(std::string_view kind) { return absl::AsciiStrToLower(fmt::format("{}s", kind)); }

std::string Ref::str() const { return fmt::format("{}/{}/{}", name_of(kind), ns, name); }

std::string mark_annotation(std::string_view api_group) { return fmt::format("{}/delete-machine", api_group); }

Machine decode_machine(Json object, std::string_view api_group) {
  const Json metadata = object["metadata"];
  const Json status = object["status"];
  Machine machine{.name = metadata["name"].text(),
                  .uid = metadata["uid"].text(),
                  .owner = decode_owner(metadata),
                  .provider_id = object["spec"]["providerID"].text(),
                  .node = status["nodeRef"]["name"].text(),
                  .version = object["spec"]["version"].text(),
                  .deleting = static_cast<bool>(metadata["deletionTimestamp"])};
  for (const Json& failure : {status["failureMessage"], status["deprecated"]["v1beta1"]["failureMessage"]}) {
    if (failure) machine.failure = failure.text();
  }
  if (const Json mark = metadata["annotations"][mark_annotation(api_group)]) {
    machine.mark = mark.text() == kOurMark ? Mark::Ours : Mark::Foreign;
  }
  return machine;
}

Scalable decode_scalable(Json object, Kind kind, std::string_view api_group) {
  const Json metadata = object["metadata"];
  const Json spec = object["spec"];
  const std::string ns = metadata["namespace"].text();
  const Json cluster_label = metadata["labels"][fmt::format("{}/cluster-name", api_group)];
  const bool pool = kind == Kind::MachinePool;
  const Json manager = metadata["annotations"][fmt::format("{}/replicas-managed-by", api_group)];
  const std::string topology_label = fmt::format("topology.{}/{}-name", api_group, pool ? "pool" : "deployment");
  Scalable scalable{.ref = {kind, ns, metadata["name"].text()},
                    .owner = decode_owner(metadata),
                    .cluster = (spec["clusterName"] ? spec["clusterName"] : cluster_label).text(),
                    .labels = decode_labels(metadata["labels"]),
                    .machine_selector = decode_selector(spec["selector"]).value_or(Selector{}).str(),
                    .replicas = spec["replicas"].int32(),
                    .paused = has_pause_annotation(object, api_group),
                    .replicas_managed = pool && manager && manager.text() != "false",
                    .topology_name = metadata["labels"][topology_label].text(),
                    .mark_effect = pool ? mark_effect_of_pool(object) : MarkEffect::GoesFirst,
                    .deleting = static_cast<bool>(metadata["deletionTimestamp"]),
                    .machine_template = decode_template_ref(spec["template"]["spec"]["infrastructureRef"], ns),
                    .version = spec["template"]["spec"]["version"].text(),
                    .shrinks_oldest_set = kind == Kind::MachineDeployment && shrinks_oldest_set(spec),
                    .created = decode_time(metadata["creationTimestamp"]).value_or(Time{}),
                    .revision = decode_revision(metadata)};
  for (const Json& id : spec["providerIDList"].items()) scalable.provider_ids.push_back(id.text());
  try {
    decode_annotations(scalable, object, api_group);
  } catch (const Error& error) {
    scalable.fault = error.what();
  }
  return scalable;
}

Cluster decode_cluster(Json object, std::string_view api_group) {
  Cluster cluster{.paused = object["spec"]["paused"].boolean() || has_pause_annotation(object, api_group)};
  const auto add = [&](Kind kind, std::string_view field) {
    for (const Json& group : object["spec"]["topology"]["workers"][field].items()) {
      if (group["replicas"]) cluster.fixed_replicas.emplace(kind, group["name"].text());
    }
  };
  add(Kind::MachineDeployment, "machineDeployments");
  add(Kind::MachinePool, "machinePools");
  return cluster;
}

NodeTraits decode_machine_template(Json object) {
  const Json status = object["status"];
  NodeTraits traits{.capacity = decode_resource_list(status["capacity"])};
  if (const Json arch = status["nodeInfo"]["architecture"]) traits.labels["kubernetes.io/arch"] = arch.text();
  if (const Json os = status["nodeInfo"]["operatingSystem"]) traits.labels["kubernetes.io/os"] = os.text();
  return traits;
}

}  // namespace stepdown::capi
