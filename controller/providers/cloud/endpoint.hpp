#pragma once

// One API of a cloud, with the retries and the back-off that all clouds need.

#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "controller/providers/cloud/cloud_error.hpp"
#include "io/net/client.hpp"
#include "io/os/clock.hpp"

namespace stepdown {

enum class CallKind : std::uint8_t {
  Read,
  RepeatableWrite,  // carries a token or a name by which the cloud knows a repeat
  Write,            // is sent again only if the cloud cannot have acted on it
};

using Deadline = Steady::time_point;

// What an error reply says.
struct ApiError {
  std::string code;
  std::string message;
  std::optional<ErrorClass> error_class;  // absent: the status tells
};

struct EndpointOptions {
  net::ClientOptions client;
  // Called for each attempt, with a request whose Host is set. `path` is the one that the server will see.
  std::function<void(net::Request&, std::string_view path, const std::stop_token&)> authorize;
  std::function<void()> forget_credentials;
  std::function<ApiError(const net::Response&)> read_api_error;  // may throw Error
  std::function<bool()> may_write;

  int attempts = 4;
  Duration limit = 30s;             // for one attempt
  Duration pause = 100ms;           // before the second attempt; it doubles
  Duration throttle_delay = 500ms;  // for every caller after a throttled call; it doubles while throttling lasts
};

// For a metadata server: next door, so no proxy and little patience.
[[nodiscard]] EndpointOptions link_local_options();

// Safe to use from any thread.
class Endpoint {
 public:
  // Throws Error for a bad URL.
  Endpoint(std::string_view url, EndpointOptions options);

  // The body of a successful reply. `what` names the call in errors, which never quote the request.
  // No attempt begins after `send_by`. Throws CloudError; Unclear if any attempt at a write may have taken effect.
  std::string call(std::string_view what, CallKind kind, const net::Request& request, const std::stop_token& stop,
                   Deadline send_by = Deadline::max());

 private:
  std::string attempt(CallKind kind, net::Request request, const std::stop_token& stop, Deadline send_by);
  CloudError refusal(const net::Response& response) const;
  void slow_down(const net::Response& response);
  Duration throttle_delay_left();

  net::Client client_;
  EndpointOptions options_;
  std::mutex mutex_;
  int throttled_in_a_row_ = 0;
  Steady::time_point throttled_until_;
};

}  // namespace stepdown
