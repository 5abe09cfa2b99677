#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <ranges>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

namespace stepdown::kube {

// Stands for an object's namespace and name, in a fifth of the memory: 128 bits of their SHA-256.
struct ObjectKey {
  std::array<std::uint32_t, 4> digest{};

  [[nodiscard]] static ObjectKey of(std::string_view ns, std::string_view name);
  bool operator==(const ObjectKey&) const = default;
  friend std::size_t hash_value(const ObjectKey& key) { return key.digest.front(); }
};

// Objects by key. They are visited roughly as they were added, which is how they lie in memory: every pass reads all
// of them several times, and in a hash table's order each read would wait for main memory.
class ObjectTable {
 public:
  using Pointer = std::shared_ptr<const void>;

  ObjectTable() = default;
  explicit ObjectTable(std::size_t expected) : positions_(expected) { objects_.reserve(expected); }

  [[nodiscard]] std::size_t size() const { return positions_.size(); }
  [[nodiscard]] auto all() const {
    return objects_ | std::views::filter([](const Pointer& object) { return object != nullptr; });
  }
  // Null if there is none.
  [[nodiscard]] Pointer find(const ObjectKey& key) const;

  void set(const ObjectKey& key, Pointer object);
  void erase(const ObjectKey& key);

 private:
  boost::unordered_flat_map<ObjectKey, std::uint32_t> positions_;
  std::vector<Pointer> objects_;
  std::vector<std::uint32_t> vacant_;  // the positions that hold null
};

}  // namespace stepdown::kube
