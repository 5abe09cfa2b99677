#pragma once

#include <map>
#include <set>
#include <string>

#include "simulation/kubernetes.hpp"
#include "tests/simulation/test_world.hpp"

namespace stepdown::simulation {

// Checks the promise that a node which does not help is not bought again and again. It sees only what the cloud and
// the API server do, and nothing of the controller's reasons.
class PurchaseAudit {
 public:
  PurchaseAudit(TestWorld& world, const Kubernetes& kubernetes) : world_(world), kubernetes_(kubernetes) {}

  void grew(const Symbol& group);
  void launched(const Symbol& group, const std::string& instance) { streaks_[group].booting.insert(instance); }
  void came_unlike_template(const Symbol& group, const std::string& instance, const Symbol& node);
  // By the cloud, unasked, or by an outage. A machine that died says nothing of the next one.
  void taken_away(const Symbol& group, const Symbol& node);

 private:
  // A group's increases for as long as the very same pods have been waiting.
  struct Streak {
    std::set<std::string> waiting;
    Time last_increase;
    int increases = 0;
    std::set<std::string> booting;
    std::vector<Symbol> unlike_template;
  };

  TestWorld& world_;
  const Kubernetes& kubernetes_;
  std::map<Symbol, Streak> streaks_;
};

}  // namespace stepdown::simulation
