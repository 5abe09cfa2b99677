#pragma once

#include <algorithm>
#include <vector>

#include "core/fit/misfit.hpp"

namespace stepdown {

// What the filters have against a node. One pass over a filter answers both "does it fit?" and "why not?", so the two
// cannot disagree; the evidence is only put together when there is a list to keep it in.
class Objections {
 public:
  Objections() = default;
  explicit Objections(std::vector<Misfit>& list) : list_(&list) {}

  template <class MakeMisfit>
  void raise(const MakeMisfit& make) {
    any_ = true;
    if (list_ != nullptr) keep(make());
  }
  [[nodiscard]] bool any() const { return any_; }

 private:
  void keep(Misfit misfit) {
    if (std::ranges::find(*list_, misfit) == list_->end()) list_->push_back(std::move(misfit));
  }

  std::vector<Misfit>* list_ = nullptr;
  bool any_ = false;
};

}  // namespace stepdown
