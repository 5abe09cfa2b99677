#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/model/error.hpp"
#include "core/model/time.hpp"
#include "io/net/http.hpp"
#include "io/net/tls.hpp"
#include "io/net/url.hpp"

namespace stepdown::net {

// No complete reply came.
class Failure : public Error {
 public:
  Failure(std::string_view message, bool sent, bool silent = false)
      : Error("{}", message), maybe_sent(sent), timed_out(silent) {}
  bool maybe_sent;  // false: the server cannot have acted on the request
  bool timed_out;   // the server fell silent after that
};

struct ClientOptions {
  ClientTls tls;
  // An http:// proxy, which is asked to CONNECT. Absent: from HTTPS_PROXY or HTTP_PROXY, and NO_PROXY. Empty: none.
  std::optional<std::string> proxy;
  Duration connect_limit = 10s;  // to resolve, connect and shake hands
  std::size_t max_body_bytes = std::size_t{256} << 20;
};

struct Call {
  std::stop_token stop;
  Duration limit = 30s;  // for the whole exchange
};

// A blocking HTTP/1.1 client for one server, with a pool of kept-alive connections. Safe to use from any thread.
class Client {
 public:
  // A path in the URL goes in front of every target. Connects to nothing yet. Throws Error for a bad URL or PEM.
  explicit Client(std::string_view url, ClientOptions options = {});
  ~Client();

  // Adds Host, User-Agent and Content-Length, and follows no redirect. Repeats only a GET, once, if the kept-alive
  // connection that it took turns out to be dead. Throws Failure.
  [[nodiscard]] Response send(const Request& request, const Call& call = {}) const;

  // Like send, but hands over a 2xx body as it arrives: first an empty piece, once the head is in.
  // What `on_piece` throws ends the call and passes through.
  Response stream(const Request& request, const Call& call,
                  const std::function<void(std::string_view)>& on_piece) const;

  [[nodiscard]] const Url& url() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stepdown::net
