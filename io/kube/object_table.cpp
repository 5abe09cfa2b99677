#include "io/kube/object_table.hpp"

namespace stepdown::kube {

ObjectTable::Pointer ObjectTable::find(const std::string& key) const {
  const auto entry = positions_.find(key);
  return entry != positions_.end() ? objects_[entry->second] : nullptr;
}

void ObjectTable::set(const std::string& key, Pointer object) {
  const auto [entry, is_new] = positions_.try_emplace(key, vacant_.empty() ? objects_.size() : vacant_.back());
  if (is_new && vacant_.empty()) {
    objects_.emplace_back();
  } else if (is_new) {
    vacant_.pop_back();
  }
  objects_[entry->second] = std::move(object);
}

void ObjectTable::erase(const std::string& key) {
  const auto entry = positions_.find(key);
  if (entry == positions_.end()) return;
  objects_[entry->second] = nullptr;
  vacant_.push_back(entry->second);
  positions_.erase(entry);
}

}  // namespace stepdown::kube
