#include "controller/writes.hpp"

#include "controller/node_calls.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown {

void write_to_cluster(const kube::Client& client, const ClusterWrite& write, const kube::Call& call) {
  match(write, [&](const Retaint& retaint) { edit_node(client, retaint_edit(retaint.node, retaint.changes), call); });
}

}  // namespace stepdown
