#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/model/error.hpp"
#include "io/codec/json.hpp"

namespace stepdown::kube {

struct WatchCallbacks {
  std::function<void()> on_open;
  std::function<void(Json object)> on_update;
  std::function<void(Json object)> on_delete;
};

// An ERROR event.
struct WatchAborted : Error {
  explicit WatchAborted(Json status) : Error("{}", status["message"].text()), code(status["code"].int32()) {}
  int code;
};

// Reads a watch's body, and advances `version` with each event.
class EventReader {
 public:
  EventReader(std::string& version, const WatchCallbacks& callbacks) : version_(version), callbacks_(callbacks) {}

  // Events are lines, and HTTP's chunks need not end where they do. Throws WatchAborted, or Error if it is garbled.
  void feed(std::string_view piece);

 private:
  void dispatch(Json event);

  std::string& version_;
  const WatchCallbacks& callbacks_;
  JsonParser parser_;
  std::string line_;
};

}  // namespace stepdown::kube
