#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/error.hpp"
#include "io/codec/json.hpp"
#include "io/kube/config.hpp"
#include "io/kube/resource.hpp"
#include "io/net/client.hpp"

namespace stepdown::kube {

using net::Call;  // {stop, limit = 30s}; the limit covers throttling and retries too

struct Reply {
  static constexpr int kNone = 0;

  int status = kNone;
  std::string body;  // without a reply: why there is none
  bool maybe_sent = true;
  bool timed_out = false;
  std::optional<Duration> retry_after;
  std::vector<std::string> warnings;  // the Warning headers, as they came

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  // A write that may or may not have taken effect: its reply was lost, or the server failed while at it.
  [[nodiscard]] bool outcome_unknown() const { return status == kNone ? maybe_sent : status >= 500; }
  // One line on what went wrong: the Status's message, or the network's.
  [[nodiscard]] std::string message() const;
  // Throws StatusError("cannot <action>: <message>") unless ok.
  void expect_ok(std::string_view action) const;
};

struct StatusError : Error {
  StatusError(int code, std::string_view text) : Error("{}", text), status(code) {}
  int status;  // as in Reply
};

enum class Patch : std::uint8_t { Json, Merge, Strategic, Apply };

struct RateLimit {
  double per_second = 50;  // 0 or less: no limit
  int burst = 100;
};

// A blocking client of one API server. Safe to use from any thread.
// A request is repeated after a 401 that fresh credentials may cure, and after a 429 that has Retry-After, because
// the server has not acted on those; a GET also after a 5xx that has it. No other write is ever sent twice.
class Client {
 public:
  // Connects to nothing yet. Throws Error for a bad URL, certificate or token file.
  explicit Client(Config config, RateLimit limit = {});
  ~Client();

  // Paths come from Resource::path, and may carry a query. Bodies are JSON. None of these throws.
  [[nodiscard]] Reply get(std::string path, const Call& call = {}) const;
  [[nodiscard]] Reply post(std::string path, std::string body, const Call& call = {}) const;
  [[nodiscard]] Reply put(std::string path, std::string body, const Call& call = {}) const;
  [[nodiscard]] Reply patch(std::string path, Patch type, std::string body, const Call& call = {}) const;
  [[nodiscard]] Reply remove(std::string path, std::string options = {}, const Call& call = {}) const;

  // Lists page by page, and returns its resourceVersion. The call's limit is for each page, and
  // the rate limit for the first. Throws Error, perhaps after some items.
  std::string list(const Resource& resource, const std::function<void(Json item)>& on_item, const Call& call = {},
                   Freshness freshness = Freshness::Latest) const;

  // A GET whose 2xx body is handed over as in net::Client::stream. It is not throttled.
  [[nodiscard]] Reply stream(std::string path, const Call& call,
                             const std::function<void(std::string_view)>& on_piece) const;

  [[nodiscard]] const Config& config() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stepdown::kube
