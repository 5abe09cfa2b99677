#pragma once

#include <deque>
#include <string>

#include <boost/container/flat_map.hpp>

#include "core/model/objects.hpp"

namespace stepdown::simulation {

// The objects of one kind: as they are, and as a watch that lags shows them.
template <class T>
class Store {
 public:
  using Ptr = std::shared_ptr<const T>;
  using ByName = boost::container::flat_map<std::string, Ptr>;  // it is read through far more often than changed

  [[nodiscard]] const ByName& all() const { return stored_; }
  [[nodiscard]] Ptr find(const std::string& name) const {
    const auto found = stored_.find(name);
    return found != stored_.end() ? found->second : nullptr;
  }

  [[nodiscard]] All<T> list() const { return values_of(stored_); }

  // Null deletes it.
  void put(const std::string& name, Ptr object, Time now) {
    apply(stored_, unseen_.emplace_back(Change{now, name, std::move(object)}));
  }

  template <class Edit>
  void edit(const std::string& name, Time now, Edit change) {
    const Ptr before = find(name);
    if (!before) return;
    T after = *before;
    change(after);
    if (after != *before) put(name, std::make_shared<const T>(std::move(after)), now);
  }

  // Like a real watch, it never goes back.
  [[nodiscard]] All<T> watched(Time up_to) {
    for (; !unseen_.empty() && unseen_.front().time <= up_to; unseen_.pop_front()) apply(cached_, unseen_.front());
    return values_of(cached_);
  }

 private:
  struct Change {
    Time time;
    std::string name;
    Ptr object;
  };

  static All<T> values_of(const ByName& objects) {
    All<T> values;
    values.reserve(objects.size());
    for (const auto& [name, object] : objects) values.push_back(object);
    return values;
  }

  static void apply(ByName& objects, const Change& change) {
    if (change.object) {
      objects.insert_or_assign(change.name, change.object);
    } else {
      objects.erase(change.name);
    }
  }

  ByName stored_;
  ByName cached_;
  std::deque<Change> unseen_;
};

}  // namespace stepdown::simulation
