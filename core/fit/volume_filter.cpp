#include "core/fit/volume_filter.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace stepdown {
namespace {

using Problem = filter::UnusableClaim::Problem;

struct ZoneLabel {
  Symbol current;
  Symbol beta;
};
const std::array<ZoneLabel, 2> kZoneLabels{{
    {"topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"},
    {"topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region"},
}};

// A volume in several zones lists them as "a__b". The scheduler ignores a list with a gap in it.
std::vector<Requirement> zones_of(const Volume& volume) {
  std::vector<Requirement> zones;
  for (const auto& [label, list] : volume.labels) {
    if (std::ranges::none_of(kZoneLabels,
                             [&key = label](auto& zone) { return key == zone.current || key == zone.beta; }))
      continue;
    Requirement requirement{label, Operator::In};
    for (const auto zone : std::views::split(list.str(), std::string_view{"__"})) {
      requirement.values.emplace_back(std::string(zone.begin(), zone.end()));
    }
    if (!list.empty() && std::ranges::none_of(requirement.values, &Symbol::empty)) zones.push_back(requirement);
  }
  return zones;
}

bool in_zone(const Node& node, const Requirement& zones) {
  const Symbol* value = node.labels.find(zones.key);
  bool zoned = false;
  for (const ZoneLabel& label : kZoneLabels) {
    zoned = zoned || node.labels.contains(label.current) || node.labels.contains(label.beta);
    if (value == nullptr && zones.key == label.beta) value = node.labels.find(label.current);
  }
  return !zoned || zones.accepts(value);
}

}  // namespace

VolumeFilter::VolumeFilter(const Storage& storage, const Pod& pod) : storage_(storage), pod_(pod) {
  for (const ClaimRef& reference : pod.spec->claims) {
    if (const auto problem = resolve(reference))
      everywhere_.emplace_back(filter::UnusableClaim{reference.name, *problem});
  }
  std::ranges::stable_sort(late_, {}, [](const Late& late) { return late.claim->shape.size; });
}

std::optional<Problem> VolumeFilter::resolve(const ClaimRef& reference) {
  const Claim* claim = storage_.claim(pod_.ns, reference.name);
  if (claim == nullptr) return Problem::Missing;
  if (claim->state == Claim::State::Lost) return Problem::Lost;
  if (claim->terminating) return Problem::Terminating;
  if (reference.ephemeral && claim->controller_uid.str() != pod_.uid) return Problem::NotOwned;
  if (storage_.in_use(*claim)) everywhere_.emplace_back(filter::ClaimInUse{claim->name});

  if (claim->state == Claim::State::Bound) {
    const Volume* volume = storage_.volume(claim->volume);
    if (volume == nullptr) return Problem::VolumeMissing;
    bound_.push_back({claim, reach_of(*volume), reference.ephemeral ? std::vector<Requirement>{} : zones_of(*volume)});
    return std::nullopt;
  }
  const StorageClass* storage_class = storage_.storage_class(claim->shape.storage_class);
  if (storage_class == nullptr || !storage_class->binds_late || !claim->volume.empty()) return Problem::Unbound;
  Late& late = late_.emplace_back(Late{claim});
  if (!storage_class->driver.empty()) late.provisioning.emplace(storage_class->allowed_topologies);
  late.needs_capacity = storage_.tracks_capacity(*storage_class);
  if (claim->selected_node.empty()) late.volumes = storage_.unbound_volumes(storage_class->name);
  return std::nullopt;
}

void VolumeFilter::check(const NodeInfo& info, FilterResult& result) const {
  for (const FilterFailure& failure : everywhere_) result.reject([&] { return failure; });
  check_bound(*info.node, result);
  check_late(info, result);
  check_attach_limits(info, result);
  check_inline_disks(info, result);
}

void VolumeFilter::check_bound(const Node& node, FilterResult& result) const {
  for (const Bound& bound : bound_) {
    const Claim& claim = *bound.claim;
    if (!bound.affinity.matches(node)) {
      result.reject([&] { return filter::UnreachableVolume{claim.name, claim.volume, bound.affinity.unmet(node)}; });
    }
    for (const Requirement& zones : bound.zones) {
      if (!in_zone(node, zones)) {
        result.reject([&] { return filter::UnreachableVolume{claim.name, claim.volume, {zones}}; });
      }
    }
  }
}

void VolumeFilter::check_late(const NodeInfo& info, FilterResult& result) const {
  const Node& node = *info.node;
  std::vector<const Volume*> chosen;
  for (const Late& late : late_) {
    const Claim& claim = *late.claim;
    const Volume* volume = late.volumes != nullptr ? late.volumes->best_for(claim, node, chosen) : nullptr;
    const bool promised_elsewhere = !claim.selected_node.empty() && claim.selected_node != node.name;
    if (volume != nullptr) {
      chosen.push_back(volume);
    } else if (promised_elsewhere || !late.provisioning || !late.provisioning->matches(node)) {
      result.reject([&] { return filter::NoVolumeToBind{claim.name, claim.shape.storage_class}; });
    } else if (late.needs_capacity) {
      check_capacity(claim, info, result);
    }
  }
}

// Like the scheduler, this takes each claim alone, and deducts nothing for other pods.
void VolumeFilter::check_capacity(const Claim& claim, const NodeInfo& info, FilterResult& result) const {
  const std::optional<Quantity> published = storage_.largest_volume(claim.shape.storage_class, *info.node);
  if (!published && info.hypothetical) return;  // it may bring its own disks
  const Quantity largest = published.value_or(Quantity{});
  if (claim.shape.size <= largest) return;
  result.reject(
      [&] { return filter::InsufficientStorage{claim.name, claim.shape.storage_class, claim.shape.size, largest}; });
}

void VolumeFilter::check_attach_limits(const NodeInfo& info, FilterResult& result) const {
  if (info.csi == nullptr || info.csi->attach_limits.empty()) return;
  std::vector<Attachment> attached;
  for (const Pod* other : info.pods) storage_.add_attachments(*other, attached);
  const std::size_t before = attached.size();
  storage_.add_attachments(pod_, attached);
  for (const Attachment& added : std::span{attached}.subspan(before)) {
    const Symbol& driver = *added.driver;
    const std::int32_t* limit = info.csi->attach_limits.find(driver);
    if (limit != nullptr &&
        std::ranges::count_if(attached, [&](auto& each) { return *each.driver == driver; }) > *limit) {
      result.reject([&] { return filter::AttachLimitReached{driver, *limit}; });
    }
  }
}

void VolumeFilter::check_inline_disks(const NodeInfo& info, FilterResult& result) const {
  for (const InlineDisk& ours : pod_.spec->disks) {
    const auto clashes = [&](const InlineDisk& theirs) {
      return ours.disk == theirs.disk && !(ours.shareable && theirs.shareable);
    };
    if (std::ranges::any_of(info.pods,
                            [&](const Pod* other) { return std::ranges::any_of(other->spec->disks, clashes); })) {
      result.reject([&] { return filter::DiskInUse{ours.disk.handle}; });
    }
  }
}

std::optional<NodeMatcher::Hosts> VolumeFilter::hosts() const {
  for (const Bound& bound : bound_) {
    if (auto hosts = bound.affinity.hosts()) return hosts;
  }
  for (const Late& late : late_) {
    if (!late.claim->selected_node.empty()) return NodeMatcher::Hosts{.names = {late.claim->selected_node}};
  }
  return std::nullopt;
}

}  // namespace stepdown
