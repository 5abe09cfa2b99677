#include "controller/providers/cloud/endpoint.hpp"

#include <atomic>

#include <doctest/doctest.h>

#include "controller/providers/cloud/renewing.hpp"
#include "io/net/server.hpp"

namespace stepdown {
namespace {

// A server on loopback that answers with these statuses in turn, and then with 200.
struct Scripted {
  explicit Scripted(std::vector<int> script) : statuses(std::move(script)) {}

  // Absent: the call succeeded.
  std::optional<ErrorClass> call(CallKind kind, const std::stop_token& stop = {}) {
    try {
      Endpoint{fmt::format("http://127.0.0.1:{}", server.port()), options}.call("test", kind, {"POST"}, stop);
      return std::nullopt;
    } catch (const CloudError& error) {
      message = error.what();
      return error.error_class;
    }
  }

  std::vector<int> statuses;
  std::atomic<std::size_t> calls = 0;
  std::string message;
  EndpointOptions options{.pause = 1ms, .throttle_delay = 1ms};
  net::Server server{{.address = {"127.0.0.1", 0}}, [this](const net::Request&) {
                       const std::size_t call = calls++;
                       return net::text_response(call < statuses.size() ? statuses[call] : 200, "gist\nsecret");
                     }};
};

TEST_CASE("a call is repeated only where that is safe and may help") {
  struct Row {
    CallKind kind;
    std::vector<int> statuses;
    std::size_t calls;
    std::optional<ErrorClass> error_class;
  };
  for (const Row& row : std::vector<Row>{
           {CallKind::Read, {500, 429, 503}, 4, {}},
           {CallKind::Read, {500, 500, 500, 500}, 4, ErrorClass::Unavailable},
           {CallKind::Read, {403}, 1, ErrorClass::Refused},
           {CallKind::Write, {429, 429}, 3, {}},
           {CallKind::Write, {429, 429, 429, 429}, 4, ErrorClass::Throttled},
           {CallKind::Write, {500}, 1, ErrorClass::Unclear},
           {CallKind::RepeatableWrite, {500}, 2, {}},
           {CallKind::RepeatableWrite, {500, 400}, 2, ErrorClass::Unclear},
       }) {
    CAPTURE(fmt::to_string(fmt::join(row.statuses, " ")));
    Scripted api{row.statuses};
    CHECK(api.call(row.kind) == row.error_class);
    CHECK(api.calls == row.calls);
  }
}

TEST_CASE("credentials that the cloud rejects are renewed once") {
  Scripted api{{401, 401}};
  int forgotten = 0;
  api.options.forget_credentials = [&] { ++forgotten; };
  CHECK(api.call(CallKind::Write) == ErrorClass::Expired);
  CHECK(forgotten == 1);
  CHECK(api.calls == 2);
}

TEST_CASE("a failure to get credentials leaves no doubt about the write") {
  Scripted api{{}};
  api.options.authorize = [](auto&&...) { throw CloudError(ErrorClass::Unclear, "network", "lost"); };
  CHECK(api.call(CallKind::Write) == ErrorClass::Refused);
  CHECK(api.calls == 0);
}

TEST_CASE("no write is sent, or sent again, without the lease") {
  Scripted api{{429}};
  api.options.may_write = [&] { return api.calls == 0; };
  CHECK(api.call(CallKind::Write) == ErrorClass::Refused);
  CHECK(api.calls == 1);
  CHECK_FALSE(api.call(CallKind::Read));
}

TEST_CASE("throttling holds back the next call too") {
  Scripted api{{429}};
  api.options.attempts = 1;
  api.options.throttle_delay = 200ms;
  Endpoint endpoint{fmt::format("http://127.0.0.1:{}", api.server.port()), api.options};
  const auto began = Steady::now();
  CHECK_THROWS_AS(endpoint.call("first", CallKind::Read, {}, {}), CloudError);
  endpoint.call("second", CallKind::Read, {}, {});
  CHECK(since(began) >= 199ms);
}

TEST_CASE("a write that throttling would delay past its deadline is not sent") {
  Scripted api{{429}};
  api.options.throttle_delay = 1min;
  Endpoint endpoint{fmt::format("http://127.0.0.1:{}", api.server.port()), api.options};
  CHECK_THROWS_WITH(endpoint.call("delete", CallKind::Write, {"POST"}, {}, Steady::now() + 30s),
                    "delete: it could not be sent in time");
  CHECK(api.calls == 1);
}

TEST_CASE("an error quotes only the first line of the cloud's message") {
  Scripted api{{403}};
  api.options.read_api_error = [](const net::Response& response) { return ApiError{"Denied", response.body}; };
  api.call(CallKind::Read);
  CHECK(api.message == "test: Denied: gist");
}

TEST_CASE("a credential is kept while it is fresh, and never used past its end") {
  int fetched = 0;
  Duration lifetime = 1h;
  Renewing<int> credential{[&](const std::stop_token&) {
    if (++fetched > 2) throw Error("down");
    return Expiring<int>{fetched, lifetime};
  }};
  CHECK(credential.get({}) == 1);
  CHECK(credential.get({}) == 1);
  credential.forget();
  lifetime = 0s;
  CHECK(credential.get({}) == 2);
  CHECK_THROWS_WITH(credential.get({}), "down");
}

TEST_CASE("a credential that lasts for centuries is fetched once") {
  int fetched = 0;
  Renewing<int> credential{[&](const std::stop_token&) { return Expiring<int>{++fetched, 400 * 365 * 24h}; }};
  CHECK(credential.get({}) == 1);
  CHECK(credential.get({}) == 1);
}

}  // namespace
}  // namespace stepdown
