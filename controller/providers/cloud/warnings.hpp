#pragma once

#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "io/log/log.hpp"

namespace stepdown {

// Warnings about how the cloud is set up. Every read finds them again, but each is logged once.
class OneTimeWarnings {
 public:
  void give(std::string warning) {
    const std::scoped_lock lock{mutex_};
    if (const auto [kept, added] = given_.insert(std::move(warning)); added) log::warn("{}", *kept);
  }

 private:
  std::mutex mutex_;
  std::set<std::string> given_;
};

}  // namespace stepdown
