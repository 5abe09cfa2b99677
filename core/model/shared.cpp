#include "core/model/shared.hpp"

#include <mutex>
#include <string>

#include <boost/unordered/unordered_flat_set.hpp>

#include "core/model/booking.hpp"
#include "core/model/containers.hpp"
#include "core/model/hash.hpp"
#include "core/model/pod.hpp"
#include "core/model/pool.hpp"
#include "core/model/tekton.hpp"

namespace stepdown {

template <class T>
struct Shared<T>::Table {
  struct ByHash {
    std::size_t operator()(const Cell* cell) const { return cell->hash; }
  };
  struct ByValue {
    bool operator()(const Cell* a, const Cell* b) const {
      return a == b || (a->hash == b->hash && a->value == b->value);
    }
  };

  std::mutex mutex;
  boost::unordered_flat_set<Cell*, ByHash, ByValue> cells;

  // Never destroyed, because constants in other files release their values after main returns.
  static Table& instance() {
    static auto* table = new Table;
    return *table;
  }
};

template <class T>
Shared<T>::Shared(T value) {
  if (value == blank()) return;
  const auto hash = static_cast<std::uint32_t>(Hash{}(value));
  Cell wanted{{0}, hash, std::move(value)};
  Table& table = Table::instance();
  const std::scoped_lock lock{table.mutex};
  if (const auto known = table.cells.find(&wanted); known != table.cells.end()) {
    cell_ = *known;
    cell_->holders.fetch_add(1, std::memory_order_relaxed);
    return;
  }
  cell_ = new (PoolAllocator<Cell>{}.allocate(1)) Cell{{1}, hash, wanted.value};  // a copy has no spare capacity
  table.cells.insert(cell_);
}

template <class T>
void Shared<T>::release() noexcept {
  for (std::uint32_t holders = cell_->holders.load(std::memory_order_relaxed); holders > 1;) {
    if (cell_->holders.compare_exchange_weak(holders, holders - 1, std::memory_order_release)) return;
  }
  // The count reaches zero only under the lock, so the constructor never finds a dying cell.
  Table& table = Table::instance();
  {
    const std::scoped_lock lock{table.mutex};
    if (cell_->holders.fetch_sub(1, std::memory_order_acq_rel) > 1) return;
    table.cells.erase(cell_);
  }
  std::destroy_at(cell_);
  PoolAllocator<Cell>{}.deallocate(cell_, 1);
}

template <class T>
const T& Shared<T>::blank() {
  static const T* value = new T{};
  return *value;
}

template <class T>
std::size_t Shared<T>::population() {
  Table& table = Table::instance();
  const std::scoped_lock lock{table.mutex};
  return table.cells.size();
}

template class Shared<std::string>;
template class Shared<tekton::PipelineSpec>;
template class Shared<tekton::TaskSpec>;
template class Shared<AnchorTraits>;
template class Shared<AuthoredPod>;
template class Shared<Booking>;
template class Shared<Demand>;
template class Shared<Labels>;
template class Shared<NodeRules>;
template class Shared<PodContainers>;
template class Shared<PodSpec>;
template class Shared<PodTraits>;
template class Shared<Work>;

}  // namespace stepdown
