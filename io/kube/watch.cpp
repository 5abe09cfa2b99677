#include "io/kube/watch.hpp"

#include "io/os/clock.hpp"

namespace stepdown::kube {
namespace {

// A server that hangs, behind a connection that lives, shows only in not ending the watch on time. So keep it short.
constexpr Duration kShortestWatch = 30s;
constexpr Duration kOvertime = 10s;

}  // namespace

WatchEnd::Kind after_status(int code) {
  using enum WatchEnd::Kind;
  if (code == 410) return Expired;
  if (code == 403 || code == 404) return Missing;
  return code == Reply::kNone || code == 429 || code == 503 ? Interrupted : Refused;
}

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
    if (version == first_version && since(start) < 1s)
      return {WatchEnd::Kind::Interrupted, "the server ended the watch at once"};
    return {};
  } catch (const WatchAborted& aborted) {
    return {after_status(aborted.code), aborted.what()};
  } catch (const Error& garbled) {
    return {WatchEnd::Kind::Refused, garbled.what()};
  }
}

}  // namespace stepdown::kube
