// The replies here are those that a real API server cannot be made to give on demand. tests/cluster has the rest.

#include "io/kube/client.hpp"

#include <deque>
#include <mutex>

#include "io/kube/cache.hpp"
#include "io/kube/objects.hpp"
#include "io/net/server.hpp"
#include "tests/unit/support/key_pair.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/wait.hpp"

namespace stepdown::kube {
namespace {

// Gives its replies in order, then 503.
class Script {
 public:
  void add(std::initializer_list<net::Response> replies) {
    const std::scoped_lock lock{mutex_};
    replies_.insert(replies_.end(), replies);
  }
  [[nodiscard]] std::vector<net::Request> heard() {
    const std::scoped_lock lock{mutex_};
    return heard_;
  }
  [[nodiscard]] Config config(Login login = {}) const {
    return {.server = fmt::format("https://127.0.0.1:{}", server_.port()), .tls = {pair_.certificate}, .login = login};
  }

 private:
  net::Response answer(const net::Request& request) {
    const std::scoped_lock lock{mutex_};
    if (replies_.empty()) return {503};
    heard_.push_back(request);
    const net::Response reply = replies_.front();
    replies_.pop_front();
    return reply;
  }

  std::mutex mutex_;
  std::deque<net::Response> replies_;
  std::vector<net::Request> heard_;
  net::KeyPair pair_ = self_signed();
  net::Server server_{{{"127.0.0.1"}, pair_}, [this](const net::Request& request) { return answer(request); }};
};

net::Response try_again(int status) { return {status, {{"Retry-After", "0"}}}; }

std::string object(std::string_view name, std::string_view value, int version = 1) {
  return fmt::format(R"({{"metadata": {{"name": "{}", "resourceVersion": "{}"}}, "value": {}}})", name, version, value);
}

net::Response page(const std::vector<std::string>& items, int version, std::string_view next = "") {
  return net::json_response(
      200,
      fmt::format(R"({{"kind": "NodeList", "metadata": {{"resourceVersion": "{}", "continue": "{}"}}, "items": [{}]}})",
                  version, next, fmt::join(items, ",")));
}

net::Response events(const std::vector<std::pair<std::string, std::string>>& all) {
  net::Response response;
  for (const auto& [type, body] : all) response.body += fmt::format("{{\"type\":\"{}\",\"object\":{}}}\n", type, body);
  return response;
}

bool asks(const net::Request& request, std::string_view parameter) {
  return request.target.find(parameter) != std::string::npos;
}

}  // namespace

TEST_CASE("a request is repeated only if the server cannot have acted on it") {
  Script script;
  const Client client{script.config()};
  script.add({try_again(429), {201}, try_again(500), {200}, try_again(504), {429}});
  CHECK(client.post("/a", "{}").status == 201);
  CHECK(client.get("/a").status == 200);
  CHECK(client.post("/a", "{}").outcome_unknown());
  CHECK_FALSE(client.post("/eviction", "{}").outcome_unknown());
  CHECK(script.heard().size() == 6);
}

TEST_CASE("a token file is reread after a 401, and the request repeated if that changed anything") {
  Script script;
  const Scratch scratch;
  const Client client{script.config(TokenFile{scratch.write("token", "old\n")})};
  script.add({net::json_response(401, R"({"message": "Unauthorized"})"), {401}, {200}});
  CHECK(client.get("/a").message() == "Unauthorized (HTTP 401)");
  scratch.write("token", "new\n");
  CHECK(client.get("/a").ok());
  CHECK(net::find_header(script.heard().at(1).headers, "Authorization") == "Bearer old");
  CHECK(net::find_header(script.heard().at(2).headers, "Authorization") == "Bearer new");
}

TEST_CASE("a client trusts the server's new CA once its file has it, and keeps the last one while the file is bad") {
  Script script;
  const Scratch scratch;
  Config config = script.config();
  const std::string right = std::exchange(config.tls.authorities, self_signed().certificate);
  config.authorities_file = scratch.write("ca.crt", config.tls.authorities);
  const Client client{config};
  CHECK(client.get("/a").status == Reply::kNone);
  for (const char* bad : {"", "half written"}) {
    scratch.write("ca.crt", bad);
    CHECK(client.get("/a").status == Reply::kNone);
  }
  scratch.write("ca.crt", right);
  CHECK(client.get("/a").status == 503);
}

TEST_CASE("a first login may outlast the call, but a write that waited for it is not sent") {
  Script script;
  const std::string login = R"(sleep 0.2; echo '{"apiVersion": "v1", "status": {"token": "late"}}')";
  const Client client{script.config(ExecPlugin{{"sh", {"-c", login}}, "v1"})};
  script.add({{200}});
  const Reply write = client.post("/a", "{}", {.limit = 100ms});
  CHECK(write.message() == "no time is left for the request");
  CHECK_FALSE(write.outcome_unknown());
  CHECK(client.get("/a").ok());
  CHECK(net::find_header(script.heard().at(0).headers, "Authorization") == "Bearer late");
}

TEST_CASE("past its burst a client waits, or says that it would take too long") {
  Script script;
  const Client client{script.config(), {.per_second = 0.001, .burst = 2}};
  CHECK(client.get("/a").status == 503);
  CHECK(client.get("/a").status == 503);
  const Reply third = client.post("/a", "{}");
  CHECK(third.status == Reply::kNone);
  CHECK_FALSE(third.outcome_unknown());
}

TEST_CASE("a page that is no list is not taken for an empty one") {
  Script script;
  script.add({net::json_response(200, "{}")});
  CHECK_THROWS_WITH(Client{script.config()}.list(resources::kPods, [](Json) {}),
                    "cannot list pods: the reply is no list");
}

TEST_CASE("a cache follows pages, events, bookmarks, 429 and 410") {
  Script script;
  const Client client{script.config()};
  script.add({page({object("kept", "1"), object("gone", "2")}, 10, "more"), page({object("odd", "true")}, 10)});
  const Cache<int> cache{client, resources::kNodes.with_cached_first_list().with_labels("a=b"),
                         [](Json json) { return json["value"].int32(); }};
  REQUIRE(cache.wait_until_synced({}, 30s));
  const auto kept = cache.find("kept");
  CHECK(cache.size() == 2);
  CHECK(cache.health().undecodable == 1);
  CHECK(script.heard().at(0).target.ends_with("&resourceVersion=0"));
  CHECK(script.heard().at(1).target.ends_with("continue=more&labelSelector=a%3Db"));

  script.add({events({{"MODIFIED", object("kept", "1", 11)},
                      {"MODIFIED", object("kept", "true", 12)},
                      {"ADDED", object("new", "3", 13)},
                      {"DELETED", object("gone", "2", 14)},
                      {"BOOKMARK", object("", "null", 20)}}),
              {429}});
  REQUIRE(eventually([&] { return script.heard().size() == 4; }));
  CHECK(asks(script.heard().at(2), "resourceVersion=10&"));
  CHECK(asks(script.heard().at(3), "resourceVersion=20&"));
  CHECK(cache.find("gone") == nullptr);
  CHECK(cache.find("kept") == kept);
  CHECK(*cache.find("new") == 3);
  CHECK(eventually([&] { return cache.staleness() > 0s && cache.health().restarts > 0; }));

  // The first relist loses its continue token half way, and must leave no trace.
  script.add({events({{"ERROR", R"({"code": 410, "message": "too old"})"}}),
              page({object("ghost", "4")}, 30, "more"),
              {410},
              page({object("kept", "1")}, 31)});
  REQUIRE(eventually([&] { return cache.health().lists == 2; }));
  CHECK(cache.all() == std::vector{kept});
  CHECK_FALSE(asks(script.heard().at(5), "resourceVersion"));
}

TEST_CASE("a cache does without an optional resource while it is missing, and takes it up when it appears") {
  Script script;
  const Client client{script.config()};
  script.add({{404}, {403}});
  const Cache<int> cache{client, resources::kNodes.as_optional(), [](Json json) { return json["value"].int32(); }};
  REQUIRE(eventually([&] { return cache.health().missing; }));
  CHECK_FALSE(cache.synced());
  CHECK(cache.staleness() == 0s);

  script.add({page({object("new", "1")}, 10)});
  REQUIRE(cache.wait_until_synced({}, 60s));
  CHECK_FALSE(cache.health().missing);
  CHECK(cache.size() == 1);

  script.add({{404}});  // to the watch: the CRD was deleted
  REQUIRE(eventually([&] { return cache.health().missing; }));
  CHECK(cache.size() == 0);
}

TEST_CASE("a list that fails partway is repeated only after pauses that double from 800 ms") {
  Script script;
  const Client client{script.config()};
  const net::Response first_page = page({object("a", "1")}, 10, "more");
  script.add({first_page, {500}, first_page, {500}, page({object("a", "1")}, 11)});
  const auto start = std::chrono::steady_clock::now();
  const Cache<int> cache{client, resources::kNodes.with_cached_first_list(),
                         [](Json json) { return json["value"].int32(); }};
  REQUIRE(cache.wait_until_synced({}, 60s));
  // A slow machine only lengthens this.
  CHECK(std::chrono::steady_clock::now() - start >= 800ms + 1600ms);
  CHECK_FALSE(asks(script.heard().at(2), "resourceVersion"));
}

TEST_CASE("a required resource that is refused is a fault") {
  Script script;
  const Client client{script.config()};
  script.add({{403}});
  const Cache<int> cache{client, resources::kNodes, [](Json json) { return json["value"].int32(); }};
  REQUIRE(eventually([&] { return cache.health().restarts > 0; }));
  CHECK_FALSE(cache.health().missing);
  CHECK(cache.staleness() > 0s);
}

TEST_CASE("a listed node that cannot be decoded keeps its identity, and optional kinds may be refused") {
  Script script;
  for (const Kind& kind : object_kinds()) {
    if (kind.name == "Node") {
      script.add({page({R"({"metadata": {"name": "odd"}, "spec": {"providerID": "x://1", "taints": 3}})"}, 1)});
    } else if (kind.name != "Pod") {
      script.add({kind.optional() ? net::Response{403} : page({}, 1)});
    }
  }
  script.add({page({}, 1)});
  const Objects objects = list_objects(Client{script.config()});
  REQUIRE(objects.nodes.size() == 1);
  CHECK(objects.nodes[0]->undecodable);
  CHECK(objects.nodes[0]->provider_id == "x://1");
  CHECK(objects.nodes[0]->annotations.empty());
  for (const Kind& kind : object_kinds()) CHECK(objects.available(kind.name) == !kind.optional());
  CHECK(asks(script.heard().back(), "/api/v1/pods?limit=5&fieldSelector=status.phase"));
}

}  // namespace stepdown::kube
