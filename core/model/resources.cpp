#include "core/model/resources.hpp"

namespace stepdown {
namespace {

Quantity Resources::* field_for(const Symbol& resource) {
  if (resource == kCpu) return &Resources::cpu;
  if (resource == kMemory) return &Resources::memory;
  if (resource == kEphemeralStorage) return &Resources::ephemeral_storage;
  return resource == kPods ? &Resources::pods : nullptr;
}

}  // namespace

Resources Resources::from(const ResourceList& list) {
  Resources resources;
  for (const auto& [name, amount] : list) {
    resources.set(name, name == kCpu ? Quantity::millis(amount.to_millis()) : Quantity::units(amount.to_units()));
  }
  return resources;
}

ResourceList Resources::list() const {
  ResourceList all = others;
  for (const Symbol& name : {kCpu, kMemory, kEphemeralStorage, kPods}) {
    if (!get(name).is_zero()) all[name] = get(name);
  }
  return all;
}

Quantity Resources::get(const Symbol& resource) const {
  const auto field = field_for(resource);
  return field != nullptr ? this->*field : others.get(resource);
}

void Resources::set(const Symbol& resource, Quantity amount) {
  if (const auto field = field_for(resource)) {
    this->*field = amount;
  } else if (amount.is_zero()) {
    others.erase(resource);
  } else {
    others[resource] = amount;
  }
}

std::string format_amount(const Symbol& resource, Quantity amount) {
  const bool bytes = resource == kMemory || resource == kEphemeralStorage || resource.str().starts_with("hugepages-");
  if (!bytes) return amount.decimal();
  const std::string binary = amount.binary();
  const std::string decimal = amount.decimal();
  return decimal.size() < binary.size() ? decimal : binary;
}

}  // namespace stepdown
