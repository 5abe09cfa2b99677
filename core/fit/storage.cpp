#include "core/fit/storage.hpp"

#include <algorithm>

namespace stepdown {
namespace {

const Symbol kReadWriteOncePod = "ReadWriteOncePod";

template <class T>
ByIdentity<const T*> by_name(const All<T>& objects) {
  ByIdentity<const T*> table(objects.size());
  for (const auto& object : objects) table[identity(object->name)] = object.get();
  return table;
}

template <class Table, class Key>
typename Table::mapped_type or_null(const Table& table, const Key& key) {
  const auto* found = find_in(table, key);
  return found != nullptr ? *found : nullptr;
}

}  // namespace

Storage::Storage(const Objects& objects)
    : volumes_(by_name(objects.volumes)),
      classes_(by_name(objects.storage_classes)),
      csi_nodes_(by_name(objects.csi_nodes)) {
  if (objects.available("CSIStorageCapacity")) drivers_ = by_name(objects.csi_drivers);
  for (const auto& each : objects.storage_capacities) capacities_[identity(each->storage_class)].add(*each);
  for (const auto& each : objects.claims) {
    claims_[{identity(each->ns), identity(each->name)}] = each.get();
    if (std::ranges::count(each->shape.access_modes, kReadWriteOncePod) > 0) exclusive_users_[each.get()] = 0;
  }
  ByIdentity<std::vector<const Volume*>> unbound_by_class;
  for (const auto& each : objects.volumes) {
    const Claim* owner = claim(each->claim_ns, each->claim_name);
    const bool unbound = each->claim_name.empty() ? each->available : owner != nullptr && owner->volume.empty();
    if (unbound && !each->terminating) unbound_by_class[identity(each->shape.storage_class)].push_back(each.get());
  }
  for (auto& [name, volumes] : unbound_by_class) unbound_.emplace(name, UnboundVolumes{std::move(volumes)});
}

const Claim* Storage::claim(const Symbol& ns, const Symbol& name) const {
  return or_null(claims_, std::array{identity(ns), identity(name)});
}

const Volume* Storage::volume(const Symbol& name) const { return or_null(volumes_, identity(name)); }
const StorageClass* Storage::storage_class(const Symbol& name) const { return or_null(classes_, identity(name)); }
const CsiNode* Storage::csi_node(const Symbol& name) const { return or_null(csi_nodes_, identity(name)); }

const UnboundVolumes* Storage::unbound_volumes(const Symbol& storage_class) const {
  return find_in(unbound_, identity(storage_class));
}

const VolumeShape* Storage::shape_if_new(const Pod& pod, const ClaimRef& reference) const {
  const Claim* wanted = claim(pod.ns, reference.name);
  if (wanted == nullptr || wanted->state != Claim::State::Pending || wanted->terminating) return nullptr;
  const bool tied = !wanted->volume.empty() || !wanted->selected_node.empty() || exclusive_users_.contains(wanted);
  const bool foreign = reference.ephemeral && wanted->controller_uid.str() != pod.uid.view();
  return tied || foreign || unbound_volumes(wanted->shape.storage_class) != nullptr ? nullptr : &wanted->shape;
}

void Storage::Capacities::add(const StorageCapacity& capacity) {
  if (!capacity.nodes) return;
  // A segment may name a zone as well as a host. The label with the fewest entries so far tells most apart.
  std::vector<std::pair<std::size_t, const Requirement*>> choices;
  for (const Requirement& label : capacity.nodes->requirements) {
    if (label.op != Operator::In || label.values.size() != 1) continue;
    const auto* entries = find_in(by_label, std::array{identity(label.key), identity(label.values.front())});
    choices.emplace_back(entries != nullptr ? entries->size() : 0, &label);
  }
  if (choices.empty()) return others.push_back(&capacity);
  const Requirement& label = *std::ranges::min(choices).second;
  if (std::ranges::count(keys, label.key) == 0) keys.push_back(label.key);
  by_label[{identity(label.key), identity(label.values.front())}].push_back(&capacity);
}

bool Storage::tracks_capacity(const StorageClass& maker) const {
  const CsiDriver* driver = or_null(drivers_, identity(maker.driver));
  return driver != nullptr && driver->publishes_capacity;
}

std::optional<Quantity> Storage::largest_volume(const Symbol& class_name, const Node& node) const {
  const Capacities* capacities = find_in(capacities_, identity(class_name));
  if (capacities == nullptr) return std::nullopt;
  std::optional<Quantity> largest;
  const auto consider = [&](const std::vector<const StorageCapacity*>& entries) {
    for (const StorageCapacity* each : entries) {
      if (each->nodes->matches(node.labels)) largest = std::max(largest.value_or(Quantity{}), each->largest_volume);
    }
  };
  consider(capacities->others);
  for (const Symbol& key : capacities->keys) {
    const Symbol value = node.labels.get(key);
    if (const auto* entries = find_in(capacities->by_label, std::array{identity(key), identity(value)})) {
      consider(*entries);
    }
  }
  return largest;
}

void Storage::add_attachments(const Pod& pod, std::vector<Attachment>& attachments) const {
  const auto add = [&](const Symbol& driver, Identity what) {
    const Attachment attachment{&driver, what};
    if (std::ranges::find(attachments, attachment) == attachments.end()) attachments.push_back(attachment);
  };
  for (const InlineDisk& own : pod.spec->disks) add(own.disk.driver, identity(own.disk.handle));
  for (const ClaimRef& reference : pod.spec->claims) {
    const Claim* used = claim(pod.ns, reference.name);
    if (used == nullptr) continue;
    if (const Volume* bound = volume(used->volume)) {
      if (bound->disk) add(bound->disk->driver, identity(bound->disk->handle));
    } else if (const StorageClass* maker = storage_class(used->shape.storage_class)) {
      add(maker->driver, used);
    }
  }
}

void Storage::count_user(const Pod& pod, std::int32_t change) {
  for (const ClaimRef& reference : pod.spec->claims) {
    if (std::int32_t* users = find_in(exclusive_users_, claim(pod.ns, reference.name))) *users += change;
  }
}

bool Storage::in_use(const Claim& claim) const {
  const std::int32_t* users = find_in(exclusive_users_, &claim);
  return users != nullptr && *users > 0;
}

}  // namespace stepdown
