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

// `combine` takes the two amounts of one resource, and whether that is cpu.
Resources combined(const Resources& left, const Resources& right, const auto& combine) {
  Resources result{combine(left.cpu, right.cpu, true), combine(left.memory, right.memory, false),
                   combine(left.ephemeral_storage, right.ephemeral_storage, false),
                   combine(left.pods, right.pods, false)};
  for (const ResourceList* named : {&left.others, &right.others}) {
    for (const auto& [name, amount] : *named)
      result.set(name, combine(left.others.get(name), right.others.get(name), false));
  }
  return result;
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

Resources max_of(const Resources& left, const Resources& right) {
  return combined(left, right, [](Quantity a, Quantity b, bool) { return std::max(a, b); });
}

Resources min_of(const Resources& left, const Resources& right) {
  return combined(left, right, [](Quantity a, Quantity b, bool) { return std::min(a, b); });
}

Resources percent_of(const Resources& whole, std::int64_t percent) {
  return combined(whole, whole, [&](Quantity amount, Quantity, bool is_cpu) {
    const Int128 grain = (is_cpu ? Quantity::millis(1) : Quantity::units(1)).to_nanos();
    return Quantity::nanos((amount.to_nanos() * percent + 100 * grain - 1) / (100 * grain) * grain);
  });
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
