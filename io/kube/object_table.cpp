#include "io/kube/object_table.hpp"

#include <cstring>
#include <string>

#include <fmt/format.h>
#include <openssl/sha.h>

#include "core/model/error.hpp"

namespace stepdown::kube {

ObjectKey ObjectKey::of(std::string_view ns, std::string_view name) {
  const std::string text = fmt::format("{}/{}", ns, name);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> whole{};
  if (SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), whole.data()) == nullptr) {
    throw Error("OpenSSL could not work out the SHA-256 of {}", text);
  }
  ObjectKey key;
  std::memcpy(key.digest.data(), whole.data(), sizeof key.digest);
  return key;
}

ObjectTable::Pointer ObjectTable::find(const ObjectKey& key) const {
  const auto entry = positions_.find(key);
  return entry != positions_.end() ? objects_[entry->second] : nullptr;
}

void ObjectTable::set(const ObjectKey& key, Pointer object) {
  const auto next = vacant_.empty() ? static_cast<std::uint32_t>(objects_.size()) : vacant_.back();
  const auto [entry, is_new] = positions_.try_emplace(key, next);
  if (is_new && vacant_.empty()) {
    objects_.emplace_back();
  } else if (is_new) {
    vacant_.pop_back();
  }
  objects_[entry->second] = std::move(object);
}

void ObjectTable::erase(const ObjectKey& key) {
  const auto entry = positions_.find(key);
  if (entry == positions_.end()) return;
  objects_[entry->second] = nullptr;
  vacant_.push_back(entry->second);
  positions_.erase(entry);
}

}  // namespace stepdown::kube
