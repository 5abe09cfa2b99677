#include <algorithm>

#include "core/fit/books.hpp"
#include "core/fit/ledger.hpp"
#include "core/fit/peer_filter.hpp"
#include "core/fit/volume_filter.hpp"

namespace stepdown {
namespace {

bool clash(const HostPort& a, const HostPort& b) {
  return a.port == b.port && a.protocol == b.protocol && (a.ip.empty() || b.ip.empty() || a.ip == b.ip);
}

void check_host_ports(const PodSpec& spec, const Slot& slot, Objections& objections) {
  for (const HostPort& wanted : spec.host_ports) {
    const auto holds_it = [&](const Pod* other) {
      return std::ranges::any_of(other->spec->host_ports, [&](const HostPort& held) { return clash(wanted, held); });
    };
    if (std::ranges::any_of(slot.pods, holds_it)) objections.raise([&] { return misfit::HostPortInUse{wanted}; });
  }
}

void list_shortages(const Resources& request, const Slot& slot, std::vector<Misfit>& misfits) {
  for (const auto& [resource, required] : request.list()) {
    const Quantity left = slot.free.get(resource);
    if (required <= left) continue;
    const Quantity total = slot.node->allocatable.get(resource);
    const bool even_if_empty = required > total;
    const Quantity available = even_if_empty ? total : std::max(left, Quantity{});
    misfits.emplace_back(misfit::InsufficientResources{resource, required, available, even_if_empty});
  }
}

Pin pin_to(Books& books, Pin::Cause cause, const NodeMatcher::Hosts& hosts) {
  Pin pin{cause};
  for (const Symbol& hostname : hosts.hostnames) {
    std::ranges::copy(books.census.topology({kHostnameLabel}).nodes_labelled(hostname), std::back_inserter(pin.nodes));
  }
  for (const Symbol& name : hosts.names) {
    if (const NodeId* node = find_in(books.ids, identity(name))) pin.nodes.push_back(*node);
  }
  return pin;
}

}  // namespace

struct Fitter::Filters {
  Filters(Books& ledger, const Pod& pod)
      : books(ledger),
        spec(*pod.spec),
        rules(books.static_filters.filter_for(spec.node_rules)),
        peers(books.census, pod) {
    if (!spec.claims.empty() || !spec.disks.empty()) volumes.emplace(books.storage, pod);
  }

  // All but the node rules and the room, which fits() can answer more quickly than why_not() can explain.
  void check_others(NodeId node, Objections& objections) const {
    const Slot& slot = books.slots[node];
    if (!spec.unmodelled.empty()) objections.raise([&] { return misfit::Unmodelled{spec.unmodelled}; });
    check_host_ports(spec, slot, objections);
    peers.check(node, *slot.node, objections);
    if (volumes) volumes->check(slot, objections);
  }

  [[nodiscard]] std::optional<Pin> pin() const {
    if (const auto hosts = rules.hosts()) return pin_to(books, Pin::Cause::HostName, *hosts);
    if (auto by_peers = peers.pin(books.census, books.slots)) return by_peers;
    if (const auto hosts = volumes ? volumes->hosts() : std::nullopt)
      return pin_to(books, Pin::Cause::LocalVolume, *hosts);
    return std::nullopt;
  }

  Books& books;
  const PodSpec& spec;
  StaticFilter& rules;
  PeerFilter peers;
  std::optional<VolumeFilter> volumes;
};

Fitter::Fitter(Books& books, const Pod& pod) : filters_(std::make_unique<const Filters>(books, pod)) {}
Fitter::Fitter(Fitter&&) noexcept = default;
Fitter& Fitter::operator=(Fitter&&) noexcept = default;
Fitter::~Fitter() = default;

bool Fitter::fits(NodeId node) const {
  const Slot& slot = filters_->books.slots[node];
  if (!slot.present || !fits_in(filters_->spec.request, slot.free) || !filters_->rules.admits(node, *slot.node)) {
    return false;
  }
  Objections objections;
  filters_->check_others(node, objections);
  return !objections.any();
}

std::vector<Misfit> Fitter::why_not(NodeId node) const {
  const Slot& slot = filters_->books.slots[node];
  std::vector<Misfit> misfits;
  Objections objections{misfits};
  if (!filters_->rules.admits(node, *slot.node)) filters_->rules.check(*slot.node, objections);
  list_shortages(filters_->spec.request, slot, misfits);
  filters_->check_others(node, objections);
  std::ranges::sort(misfits);
  return misfits;
}

bool Fitter::suits(NodeId node) const {
  const Node& candidate = *filters_->books.slots[node].node;
  return filters_->rules.admits(node, candidate) && fits_in(filters_->spec.request, candidate.allocatable);
}

std::optional<Pin> Fitter::pinned() const {
  std::optional<Pin> pin = filters_->pin();
  if (!pin) return pin;
  std::erase_if(pin->nodes, [&](NodeId node) { return !filters_->books.slots[node].present; });
  std::ranges::sort(pin->nodes);
  pin->nodes.erase(std::unique(pin->nodes.begin(), pin->nodes.end()), pin->nodes.end());
  return pin;
}

}  // namespace stepdown
