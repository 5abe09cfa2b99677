#include "io/kube/event_reader.hpp"

#include "io/kube/resource.hpp"
#include "io/os/file.hpp"

namespace stepdown::kube {

void EventReader::feed(std::string_view piece) {
  for (std::size_t end = 0; (end = piece.find('\n')) != std::string_view::npos; piece.remove_prefix(end + 1)) {
    line_ += piece.substr(0, end);
    if (!trimmed(line_).empty()) dispatch(parser_.parse(line_));
    line_.clear();
  }
  line_ += piece;
  if (line_.size() > kMaxObjectBytes) throw Error("an event is over {} bytes long", kMaxObjectBytes);
}

void EventReader::dispatch(Json event) {
  const std::string_view type = event["type"].string();
  const Json object = event["object"];
  if (type == "ERROR") throw WatchAborted{object};
  const std::string_view version = object["metadata"]["resourceVersion"].string();
  if (version.empty()) throw Error("an event has no resourceVersion");
  if (type == "ADDED" || type == "MODIFIED") callbacks_.on_update(object);
  if (type == "DELETED") callbacks_.on_delete(object);
  version_ = version;
}

}  // namespace stepdown::kube
