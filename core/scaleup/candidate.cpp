#include "core/scaleup/candidate.hpp"

namespace stepdown {

NodeId Candidate::open_node(Ledger& ledger, int ordinal) {
  const NodeTemplate& model = node_template.value();
  while (std::ssize(copies) <= ordinal) {
    Node node = *model.node;
    node.name = fmt::format("new node {} of {}", copies.size() + 1, id);  // no real name has a space
    node.labels[kHostnameLabel] = node.name;
    copies.push_back(std::make_shared<const Node>(std::move(node)));
  }
  const NodeId node = ledger.add_node(copies[ordinal], model.modelled_on);
  for (const PodPtr& daemon : model.daemons) ledger.place(*daemon, node);
  return node;
}

}  // namespace stepdown
