#pragma once

#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

namespace stepdown {

// An immutable value that is stored once however many hold it, and freed with its last holder. Equal values are
// the same object, so comparing and hashing cost one word. Safe to use from any thread.
// shared.cpp lists the types that can be shared.
template <class T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T value);
  Shared(const Shared& other) noexcept : cell_(other.cell_) {
    if (cell_ != nullptr) cell_->holders.fetch_add(1, std::memory_order_relaxed);
  }
  Shared(Shared&& other) noexcept : cell_(std::exchange(other.cell_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(cell_, other.cell_);
    return *this;
  }
  ~Shared() {
    if (cell_ != nullptr) release();
  }

  const T& operator*() const { return cell_ != nullptr ? cell_->value : blank(); }
  const T* operator->() const { return &**this; }

  // Hashes the content, not the address, so that hash tables iterate alike in every run.
  [[nodiscard]] std::size_t hash() const { return cell_ != nullptr ? cell_->hash : 0; }
  // The same for equal values, for as long as one is held.
  [[nodiscard]] const void* address() const { return cell_; }
  bool operator==(const Shared&) const = default;

  // How many distinct values are alive.
  static std::size_t population();

 private:
  struct Cell {
    std::atomic<std::uint32_t> holders;
    std::uint32_t hash;
    T value;
  };
  struct Table;

  static const T& blank();
  void release() noexcept;

  Cell* cell_ = nullptr;  // null stands for T{}
};

template <class T>
std::size_t hash_value(const Shared<T>& shared) {
  return shared.hash();
}

}  // namespace stepdown

template <class T>
struct std::hash<stepdown::Shared<T>> {
  std::size_t operator()(const stepdown::Shared<T>& shared) const noexcept { return shared.hash(); }
};
