#pragma once

#include <string>
#include <vector>

#include "core/model/resources.hpp"

namespace stepdown {

struct LimitRangeItem {
  ResourceList min;
  ResourceList max;
  ResourceList max_ratio;
  ResourceList default_limit;  // the defaults are completed as the API server does when it stores the item
  ResourceList default_request;
  bool operator==(const LimitRangeItem&) const = default;
};

struct LimitRange {
  Symbol ns;
  std::string name;
  LimitRangeItem container;
  LimitRangeItem pod;
  bool operator==(const LimitRange&) const = default;
};

}  // namespace stepdown
