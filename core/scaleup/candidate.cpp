#include "core/scaleup/candidate.hpp"

#include "core/scaleup/siblings.hpp"

namespace stepdown {

NodeId Candidate::open_node(Ledger& ledger, int ordinal, const Symbol& zone) {
  const NodeTemplate& model = node_template.value();
  NodePtr& copy = copies[{ordinal, zone}];
  if (!copy) {
    Node node = in_zone(*model.node, zone);
    node.name = fmt::format("new node {} of {}", ordinal + 1, id);  // no real name has a space
    for (const auto& [key, value] : model.node->labels) {
      if (value == kTemplateName) node.labels[key] = node.name;
    }
    copy = std::make_shared<const Node>(std::move(node));
  }
  const NodeId node = ledger.add_node(copy, model.modelled_on);
  ledger.set_group(node, id);
  for (const PodPtr& daemon : model.daemons) ledger.place(*daemon, node);
  return node;
}

std::optional<Candidate::OpenedNode> Candidate::open_node_for(const Pod& pod, Ledger& ledger, int ordinal) {
  for (const Symbol& zone : zones) {
    const Ledger::Mark before = ledger.mark();
    const NodeId node = open_node(ledger, ordinal, zone);
    if (ledger.fitter(pod).fits(node)) return OpenedNode{node, zone};
    ledger.rollback(before);
  }
  return std::nullopt;
}

}  // namespace stepdown
