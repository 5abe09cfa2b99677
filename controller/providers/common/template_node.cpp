#include "controller/providers/common/template_node.hpp"

namespace stepdown {

NodePtr plain_template_node(const Symbol& name, ResourceList capacity, Labels labels, std::vector<Taint> taints) {
  capacity.fill_from({{kPods, Quantity::units(110)}});
  labels.fill_from({{kHostnameLabel, name}, {"kubernetes.io/os", "linux"}, {"kubernetes.io/arch", "amd64"}});
  const Resources room = Resources::from(capacity);
  return std::make_shared<const Node>(Node{.name = name,
                                           .labels = std::move(labels),
                                           .taints = std::move(taints),
                                           .capacity = room,
                                           .allocatable = room,
                                           .ready = true});
}

}  // namespace stepdown
