#include "controller/providers/clusterapi/discovery.hpp"

#include <algorithm>

#include "controller/providers/common/syntax.hpp"
#include "core/model/error.hpp"

namespace stepdown::capi {

Discovery::Discovery(const std::vector<std::string>& flags) {
  constexpr std::string_view kPrefix = "clusterapi:";
  for (const std::string_view flag : flags) {
    try {
      if (!flag.starts_with(kPrefix)) throw Error("write clusterapi:namespace=N,clusterName=C,label=value");
      Labels terms = parse_labels(flag.substr(kPrefix.size()));
      Rule rule{terms.get("namespace").str(), terms.get("clusterName").str()};
      terms.erase("namespace");
      terms.erase("clusterName");
      rule.labels = Selector::equal_to(terms);
      if (const auto fault = rule.labels.fault()) throw Error("{}", *fault);
      rules_.push_back(std::move(rule));
    } catch (const Error& error) {
      throw Error("--node-group-auto-discovery={}: {}", flag, error.what());
    }
  }
  if (rules_.empty()) rules_.emplace_back();
}

bool Discovery::selects(const Scalable& scalable) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return (rule.ns.empty() || rule.ns == scalable.ref.ns) &&
           (rule.cluster.empty() || rule.cluster == scalable.cluster) && rule.labels.matches(scalable.labels);
  });
}

std::set<std::string> Discovery::namespaces() const {
  std::set<std::string> names;
  for (const Rule& rule : rules_) names.insert(rule.ns);
  return names.contains("") ? std::set<std::string>{""} : names;
}

}  // namespace stepdown::capi
