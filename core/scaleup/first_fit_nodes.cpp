#include "core/scaleup/first_fit_nodes.hpp"

#include <bit>

namespace stepdown {

void FirstFitNodes::append(NodeId node, const Symbol& group) {
  if (std::has_single_bit(size())) {
    room_ = RoomIndex{2 * size()};
    for (std::size_t position = 0; position < size(); ++position) room_.set(position, ledger_.free(nodes_[position]));
  }
  room_.set(size(), ledger_.free(node));
  nodes_.push_back(node);
  groups_.push_back(group);
}

std::optional<std::size_t> FirstFitNodes::find(const PodGroup& pod_group, const Pod& pod, std::size_t begin,
                                               std::size_t end) {
  const Resources& request = pod.spec->request;
  auto position = begin < end ? room_.find(request, begin) : std::nullopt;
  if (!position) return std::nullopt;
  const Fitter fitter = ledger_.fitter(pod);
  for (; position && *position < end; position = room_.find(request, *position + 1)) {
    if (pod_group.hold_on(groups_[*position]) == nullptr && fitter.fits(nodes_[*position])) return position;
  }
  return std::nullopt;
}

bool FirstFitNodes::place(const PodGroup& pod_group, const Pod& pod, std::size_t& cursor) {
  auto position = find(pod_group, pod, cursor, size());
  if (!position && depends_on_others(pod)) position = find(pod_group, pod, 0, cursor);
  cursor = position.value_or(size());
  if (!position) return false;
  ledger_.place(pod, nodes_[cursor]);
  room_.set(cursor, ledger_.free(nodes_[cursor]));
  return true;
}

}  // namespace stepdown
