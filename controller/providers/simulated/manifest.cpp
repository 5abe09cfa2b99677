#include "controller/providers/simulated/manifest.hpp"

#include <nlohmann/json.hpp>

namespace stepdown::simulated {

std::string node_manifest(const Group& group, const std::string& name, Time now) {
  const Node& template_node = *group.template_node;
  nlohmann::json node{{"apiVersion", "v1"}, {"kind", "Node"}, {"metadata", {{"name", name}}}};
  for (const auto& [key, value] : template_node.labels) node["metadata"]["labels"][key.str()] = value.str();
  for (const auto& [key, value] : group.annotations) node["metadata"]["annotations"][key.str()] = value.str();
  node["metadata"]["labels"][kHostnameLabel.str()] = name;
  node["spec"]["providerID"] = "simulated://" + name;
  for (const Taint& taint : template_node.taints) {
    node["spec"]["taints"].push_back(
        {{"key", taint.key.str()}, {"value", taint.value.str()}, {"effect", name_of(taint.effect)}});
  }
  nlohmann::json& status = node["status"];
  for (const auto& [resource, amount] : template_node.capacity.list()) {
    status["allocatable"][resource.str()] = status["capacity"][resource.str()] = format_amount(resource, amount);
  }
  const std::string time = format_time(now);
  status["conditions"].push_back(
      {{"type", "Ready"}, {"status", "True"}, {"lastHeartbeatTime", time}, {"lastTransitionTime", time}});
  return node.dump();
}

}  // namespace stepdown::simulated
