#pragma once

#include <algorithm>
#include <string>

#include "core/model/quantity.hpp"
#include "core/model/symbol_map.hpp"

namespace stepdown {

inline const Symbol kCpu = "cpu";
inline const Symbol kMemory = "memory";
inline const Symbol kEphemeralStorage = "ephemeral-storage";
inline const Symbol kPods = "pods";

// Amounts as the API writes them, where absent and zero differ.
using ResourceList = SymbolMap<Quantity>;

// Amounts as the scheduler counts them: absent is zero, and the usual four need no look-up.
struct Resources {
  Quantity cpu;
  Quantity memory;
  Quantity ephemeral_storage;
  Quantity pods;
  ResourceList others;  // GPUs, huge pages and the like; holds no zeros

  // Rounds up to millicores and whole units, as the scheduler does.
  [[nodiscard]] static Resources from(const ResourceList& list);
  // The amounts that are not zero.
  [[nodiscard]] ResourceList list() const;

  [[nodiscard]] Quantity get(const Symbol& resource) const;
  void set(const Symbol& resource, Quantity amount);

  Resources& operator+=(const Resources& other) {
    cpu += other.cpu;
    memory += other.memory;
    ephemeral_storage += other.ephemeral_storage;
    pods += other.pods;
    for (const auto& [name, amount] : other.others) set(name, others.get(name) + amount);
    return *this;
  }

  Resources& operator-=(const Resources& other) {
    cpu -= other.cpu;
    memory -= other.memory;
    ephemeral_storage -= other.ephemeral_storage;
    pods -= other.pods;
    for (const auto& [name, amount] : other.others) set(name, others.get(name) - amount);
    return *this;
  }

  auto operator<=>(const Resources&) const = default;
};

[[nodiscard]] inline Resources operator+(Resources left, const Resources& right) { return left += right; }
[[nodiscard]] inline Resources operator-(Resources left, const Resources& right) { return left -= right; }

// `combine` takes the two amounts of one resource.
[[nodiscard]] inline Resources combined(const Resources& left, const Resources& right, const auto& combine) {
  Resources result{combine(left.cpu, right.cpu), combine(left.memory, right.memory),
                   combine(left.ephemeral_storage, right.ephemeral_storage), combine(left.pods, right.pods)};
  for (const ResourceList* named : {&left.others, &right.others}) {
    for (const auto& [name, amount] : *named) result.set(name, combine(left.others.get(name), right.others.get(name)));
  }
  return result;
}

// These work on each resource by itself.
[[nodiscard]] inline Resources max_of(const Resources& left, const Resources& right) {
  return combined(left, right, [](Quantity a, Quantity b) { return std::max(a, b); });
}
[[nodiscard]] inline Resources min_of(const Resources& left, const Resources& right) {
  return combined(left, right, [](Quantity a, Quantity b) { return std::min(a, b); });
}
// Rounds up, as Resources::from does.
[[nodiscard]] Resources percent_of(const Resources& whole, std::int64_t percent);

// Whether every amount that is asked for is there. A resource that is not asked for may be overdrawn.
[[nodiscard]] inline bool fits_in(const Resources& request, const Resources& room) {
  const auto fits = [](Quantity asked, Quantity there) { return asked <= there || asked.is_zero(); };
  if (!fits(request.cpu, room.cpu) || !fits(request.memory, room.memory) || !fits(request.pods, room.pods))
    return false;
  for (const auto& [resource, asked] : request.others) {
    if (!fits(asked, room.others.get(resource))) return false;
  }
  return fits(request.ephemeral_storage, room.ephemeral_storage);
}

// Exact, with the suffixes that people use for the resource: "1500m" of cpu, "1536Mi" of memory.
[[nodiscard]] std::string format_amount(const Symbol& resource, Quantity amount);

// For people, and so without the count of pods: "3 cpu, 1Gi memory".
[[nodiscard]] std::string describe(const Resources& resources);

}  // namespace stepdown
