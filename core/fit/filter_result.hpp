#pragma once

#include <algorithm>
#include <vector>

#include "core/fit/filter_failure.hpp"

namespace stepdown {

// What the filters have against a node. One pass over a filter answers both "does it fit?" and "why not?", so the two
// cannot disagree; the evidence is only put together when there is a list to keep it in.
class FilterResult {
 public:
  FilterResult() = default;
  explicit FilterResult(std::vector<FilterFailure>& list) : list_(&list) {}

  template <class MakeFailure>
  void reject(const MakeFailure& make) {
    any_ = true;
    if (list_ != nullptr) keep(make());
  }
  [[nodiscard]] bool any() const { return any_; }

 private:
  void keep(FilterFailure failure) {
    if (std::ranges::find(*list_, failure) == list_->end()) list_->push_back(std::move(failure));
  }

  std::vector<FilterFailure>* list_ = nullptr;
  bool any_ = false;
};

}  // namespace stepdown
