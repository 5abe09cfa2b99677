#pragma once

#include <set>
#include <string>
#include <vector>

#include "controller/providers/clusterapi/objects.hpp"
#include "core/model/selector.hpp"

namespace stepdown::capi {

// The values of --node-group-auto-discovery, each "clusterapi:namespace=N,clusterName=C,label=value".
class Discovery {
 public:
  // Throws an Error that names the flag.
  explicit Discovery(const std::vector<std::string>& flags);

  // Whether it meets every term of some flag, or there is no flag.
  [[nodiscard]] bool selects(const Scalable& scalable) const;
  // The namespaces to watch; {""} for all.
  [[nodiscard]] std::set<std::string> namespaces() const;

 private:
  struct Rule {
    std::string ns;
    std::string cluster;
    Selector labels;
  };
  std::vector<Rule> rules_;
};

}  // namespace stepdown::capi
