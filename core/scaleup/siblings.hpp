#pragma once

// What is true of a group's nodes, as opposed to one of them.

#include <span>

#include "core/model/node.hpp"

namespace stepdown {

// A template's name. As the value of a label, it says that each new node has a value of its own.
inline const Symbol kTemplateName = "template-node";
inline const Symbol kTemplateLabel = "cluster-autoscaler.kubernetes.io/template-node";

// The first of the commonest size, or of the largest among sizes that are as common. There must be a node.
[[nodiscard]] const Node& typical_sibling(std::span<const NodePtr> siblings);

// The labels that another node like `model` would have. `described` is the provider's template node, or null.
[[nodiscard]] Labels shared_labels(const Node& model, std::span<const NodePtr> siblings, const Node* described);

// These two add what a driver or an agent may bring to a node some time after it is ready.
void add_devices(Node& node, const Node& source);
void add_labels(Node& node, const Node& source);

[[nodiscard]] Symbol zone_of(const Node& node);
// The same node with every label that names its zone changed. An empty zone changes nothing.
[[nodiscard]] Node in_zone(Node node, const Symbol& zone);

}  // namespace stepdown
