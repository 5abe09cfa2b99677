#include "core/model/resources.hpp"

#include <fmt/ranges.h>

namespace stepdown {
namespace {

Quantity Resources::* field_for(const Symbol& resource) {
  if (resource == kCpu) return &Resources::cpu;
  if (resource == kMemory) return &Resources::memory;
  if (resource == kEphemeralStorage) return &Resources::ephemeral_storage;
  return resource == kPods ? &Resources::pods : nullptr;
}

Quantity percent_in_grains(Quantity whole, std::int64_t percent, Quantity grain) {
  const Int128 step = grain.to_nanos();
  return whole.is_zero() ? whole : Quantity::nanos((whole.to_nanos() * percent + 100 * step - 1) / (100 * step) * step);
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

Resources percent_of(const Resources& whole, std::int64_t percent) {
  Resources part = combined(
      whole, {}, [&](Quantity amount, Quantity) { return percent_in_grains(amount, percent, Quantity::units(1)); });
  part.cpu = percent_in_grains(whole.cpu, percent, Quantity::millis(1));
  return part;
}

std::string describe(const Resources& resources) {
  std::vector<std::string> amounts;
  for (const auto& [resource, amount] : resources.list()) {
    if (resource != kPods) amounts.push_back(fmt::format("{} {}", format_amount(resource, amount), resource));
  }
  return amounts.empty() ? "room for a pod" : fmt::to_string(fmt::join(amounts, ", "));
}

std::string format_amount(const Symbol& resource, Quantity amount) {
  const bool bytes = resource == kMemory || resource == kEphemeralStorage || resource.str().starts_with("hugepages-");
  if (!bytes) return amount.decimal();
  const std::string binary = amount.binary();
  const std::string decimal = amount.decimal();
  return decimal.size() < binary.size() ? decimal : binary;
}

}  // namespace stepdown
