#include "io/kube/watch.hpp"

#include "io/os/clock.hpp"
#include "io/os/file.hpp"

namespace stepdown::kube {
namespace {

// A server that hangs, behind a connection that lives, shows only in not ending the watch on time. So keep it short.
constexpr Duration kShortestWatch = 30s;
constexpr Duration kOvertime = 5s;
constexpr std::size_t kLargestEvent = std::size_t{32} << 20;

using Kind = WatchEnd::Kind;

// An ERROR event.
struct Aborted : Error {
  explicit Aborted(Json status) : Error("{}", status["message"].text()), code(status["code"].int32()) {}
  int code;
};

Kind after_status(int code) {
  if (code == 410) return Kind::Expired;
  return code == Reply::kNone || code == 429 || code == 503 ? Kind::Interrupted : Kind::Refused;
}

// Events are lines, and HTTP's chunks need not end where they do.
class EventReader {
 public:
  EventReader(std::string& version, const WatchCallbacks& callbacks) : version_(version), callbacks_(callbacks) {}

  void feed(std::string_view piece) {
    for (std::size_t end = 0; (end = piece.find('\n')) != std::string_view::npos; piece.remove_prefix(end + 1)) {
      line_ += piece.substr(0, end);
      if (!trimmed(line_).empty()) dispatch(parser_.parse(line_));
      line_.clear();
    }
    line_ += piece;
    if (line_.size() > kLargestEvent) throw Error("an event is over {} bytes long", kLargestEvent);
  }

 private:
  void dispatch(Json event) {
    const std::string_view type = event["type"].string();
    const Json object = event["object"];
    if (type == "ERROR") throw Aborted{object};
    const std::string_view version = object["metadata"]["resourceVersion"].string();
    if (version.empty()) throw Error("an event has no resourceVersion");
    if (type == "ADDED" || type == "MODIFIED") callbacks_.on_update(object);
    if (type == "DELETED") callbacks_.on_delete(object);
    version_ = version;
  }

  std::string& version_;
  const WatchCallbacks& callbacks_;
  JsonParser parser_;
  std::string line_;
};

}  // namespace

WatchEnd watch(const Client& client, const Resource& resource, std::string& version, const WatchCallbacks& callbacks,
               const std::stop_token& stop) {
  const auto length = std::chrono::floor<std::chrono::seconds>(jittered(kShortestWatch));
  const std::string query = net::encode_query({{"watch", "true"},
                                               {"resourceVersion", version},
                                               {"allowWatchBookmarks", "true"},
                                               {"timeoutSeconds", std::to_string(length.count())},
                                               {"fieldSelector", resource.field_selector},
                                               {"labelSelector", resource.label_selector}});
  const auto start = Steady::now();
  const std::string first_version = version;
  auto last_heard = start;
  EventReader reader{version, callbacks};
  try {
    const Reply reply = client.stream(resource.path() + "?" + query, {stop, length + kOvertime}, [&](auto piece) {
      last_heard = Steady::now();
      piece.empty() ? callbacks.on_open() : reader.feed(piece);
    });
    if (!reply.ok()) {
      // A reset is news, whereas a connection that timed out may have been dead since its last byte.
      return {after_status(reply.status), reply.message(), reply.timed_out ? since(last_heard) : 0ms};
    }
    if (version == first_version && since(start) < 1s) return {Kind::Interrupted, "the server ended the watch at once"};
    return {};
  } catch (const Aborted& aborted) {
    return {after_status(aborted.code), aborted.what()};
  } catch (const Error& garbled) {
    return {Kind::Refused, garbled.what()};
  }
}

}  // namespace stepdown::kube
