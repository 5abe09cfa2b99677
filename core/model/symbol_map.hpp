#pragma once

#include <algorithm>
#include <initializer_list>
#include <ranges>
#include <utility>
#include <vector>

#include "core/model/symbol.hpp"

namespace stepdown {

// A map of a handful of entries, in key order. Look-up scans them, one word compare each.
template <class Value>
class SymbolMap {
 public:
  using Entry = std::pair<Symbol, Value>;

  SymbolMap() = default;
  SymbolMap(std::initializer_list<Entry> entries) {
    for (const auto& [key, value] : entries) (*this)[key] = value;
  }

  [[nodiscard]] const Value* find(const Symbol& key) const {
    for (const Entry& entry : entries_) {
      if (entry.first == key) return &entry.second;
    }
    return nullptr;
  }
  [[nodiscard]] bool contains(const Symbol& key) const { return find(key) != nullptr; }
  // The value, or Value{} if there is none.
  [[nodiscard]] Value get(const Symbol& key) const {
    const Value* value = find(key);
    return value != nullptr ? *value : Value{};
  }

  Value& operator[](const Symbol& key) {
    // A scan reads no text, but would make filling a large map quadratic.
    for (Entry& entry : entries_ | std::views::take(kHandful)) {
      if (entry.first == key) return entry.second;
    }
    if (entries_.empty()) entries_.reserve(2);  // for cpu and memory
    auto entry = std::lower_bound(entries_.begin(), entries_.end(), key,
                                  [](const Entry& left, const Symbol& right) { return left.first < right; });
    if (entry == entries_.end() || entry->first != key) entry = entries_.emplace(entry, key, Value{});
    return entry->second;
  }
  // Adds the entries whose keys are absent.
  void fill_from(const SymbolMap& defaults) {
    for (const auto& [key, value] : defaults) {
      if (!contains(key)) (*this)[key] = value;
    }
  }
  void erase(const Symbol& key) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.first == key; });
  }

  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  auto operator<=>(const SymbolMap&) const = default;

 private:
  static constexpr int kHandful = 8;

  std::vector<Entry> entries_;
};

using Labels = SymbolMap<Symbol>;

}  // namespace stepdown
