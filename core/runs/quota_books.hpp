#pragma once

#include <optional>
#include <unordered_set>

#include "core/runs/run.hpp"

namespace stepdown {

// What is left of each ResourceQuota once the runs that go first have made their followers. For one look.
class QuotaBooks {
 public:
  explicit QuotaBooks(const Objects& objects);

  // Counts the followers that the run has yet to make.
  void charge(const Run& run);

  // Why a quota would refuse a follower of this run, or of one that has been charged, as a clause.
  [[nodiscard]] std::optional<std::string> shortage(const Run& run) const;

  // Whether each whole quota could hold the run, and some build of its namespace will give a part back.
  [[nodiscard]] bool waiting_helps(const Run& run);

 private:
  struct Account {
    const ResourceQuota* quota = nullptr;
    Resources charged;
  };

  const Objects& objects_;
  std::unordered_map<Symbol, std::vector<Account>> accounts_;  // by namespace
  std::unordered_set<Symbol> busy_namespaces_;
  bool has_counted_builds_ = false;
};

}  // namespace stepdown
