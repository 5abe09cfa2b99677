#include "io/kube/election.hpp"

#include <mutex>

#include <nlohmann/json.hpp>

#include "io/net/server.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/wait.hpp"

namespace stepdown::kube {
namespace {

// Keeps one Lease, and refuses a write from an old resourceVersion.
class LeaseServer {
 public:
  [[nodiscard]] Config config() const {
    return {.server = fmt::format("http://127.0.0.1:{}", server_.port()), .proxy = ""};
  }
  [[nodiscard]] int calls(const std::string& method) {
    const std::scoped_lock lock{mutex_};
    return calls_[method];
  }
  [[nodiscard]] std::string holder() {
    const std::scoped_lock lock{mutex_};
    return lease_["spec"].value("holderIdentity", "");
  }
  void edit(const nlohmann::json& changes) {
    const std::scoped_lock lock{mutex_};
    lease_.merge_patch(changes);
    lease_["metadata"]["resourceVersion"] = std::to_string(++version_);
  }

 private:
  net::Response answer(const net::Request& request) {
    const std::scoped_lock lock{mutex_};
    ++calls_[request.method];
    if (request.method != "GET") {
      nlohmann::json written = nlohmann::json::parse(request.body);
      if (written["metadata"].value("resourceVersion", "0") != std::to_string(version_)) return {409};
      written["metadata"]["resourceVersion"] = std::to_string(++version_);
      lease_ = std::move(written);
    }
    return lease_.is_null() ? net::Response{404} : net::json_response(200, lease_.dump());
  }

  std::mutex mutex_;
  std::map<std::string, int> calls_;
  nlohmann::json lease_;
  int version_ = 0;
  net::Server server_{{{"127.0.0.1"}}, [this](const net::Request& request) { return answer(request); }};
};

const LeaseOptions kLease{"ns", "lease", "us", 10min, 5min, 5ms};

}  // namespace

TEST_CASE("the leader renews with one call, and reads only after another has written") {
  LeaseServer server;
  const Client client{server.config(), {.per_second = 0}};
  const Election election{client, kLease};
  REQUIRE(eventually([&] { return server.calls("PUT") >= 5; }));
  CHECK(election.still_leading());
  CHECK(server.calls("GET") == 1);

  server.edit({{"metadata", {{"labels", {{"a", "b"}}}}}});
  const int renewals = server.calls("PUT");
  REQUIRE(eventually([&] { return server.calls("PUT") >= renewals + 5; }));
  CHECK(server.calls("GET") == 2);
  CHECK(election.term() == 1);

  server.edit({{"spec", {{"holderIdentity", "them"}}}});
  REQUIRE(eventually([&] { return election.holder() == "them"; }));
  CHECK_FALSE(election.still_leading());
  CHECK(server.holder() == "them");
}

TEST_CASE("the leader hands the Lease back when it stops, which an observer sees") {
  LeaseServer server;
  const Client client{server.config(), {.per_second = 0}};
  LeaseOptions watching = kLease;
  watching.identity = "observer";
  const LeaseObserver observer{client, watching};
  {
    const Election election{client, kLease};
    REQUIRE(eventually([&] { return election.still_leading() && observer.rival() == "us holds the Lease ns/lease"; }));
  }
  CHECK(eventually([&] { return !observer.rival(); }));
}

}  // namespace stepdown::kube
