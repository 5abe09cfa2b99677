#pragma once

#include <string>
#include <vector>

#include "core/model/resources.hpp"

namespace stepdown {

// An entry of spec.scopes or of spec.scopeSelector.
struct QuotaScope {
  std::string name;
  std::string op = "Exists";
  std::vector<std::string> values;
  bool operator==(const QuotaScope&) const = default;
};

struct ResourceQuota {
  Symbol ns;
  std::string name;
  ResourceList hard;
  ResourceList used;
  std::vector<QuotaScope> scopes;  // it counts the pods that are in all of them
  bool operator==(const ResourceQuota&) const = default;
};

}  // namespace stepdown
