#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

#include "io/kube/client.hpp"
#include "io/kube/event_reader.hpp"

namespace stepdown::kube {

struct WatchEnd {
  enum class Kind : std::uint8_t {
    Finished,     // the server ended it in good order: resume
    Interrupted,  // resume after a pause
    Expired,      // the server no longer has the changes since our version: list again
    Refused,      // list again after a pause
    Missing,      // the same, but the server has no such resource, or we may not read it
  };
  Kind kind = Kind::Finished;
  std::string why;
  Duration silence{};  // for how long before the end the connection may already have been dead
};

// What to do after a reply with this status, which is no success.
[[nodiscard]] WatchEnd::Kind after_status(int code);

// One watch request, from `version`, which it advances with each event.
[[nodiscard]] WatchEnd watch(const Client& client, const Resource& resource, std::string& version,
                             const WatchCallbacks& callbacks, const std::stop_token& stop);

}  // namespace stepdown::kube
