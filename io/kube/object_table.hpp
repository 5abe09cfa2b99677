#pragma once

#include <memory>
#include <ranges>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

namespace stepdown::kube {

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
  [[nodiscard]] Pointer find(const std::string& key) const;

  void set(const std::string& key, Pointer object);
  void erase(const std::string& key);

 private:
  boost::unordered_flat_map<std::string, std::size_t, std::hash<std::string>> positions_;
  std::vector<Pointer> objects_;
  std::vector<std::size_t> vacant_;  // the positions that hold null
};

}  // namespace stepdown::kube
