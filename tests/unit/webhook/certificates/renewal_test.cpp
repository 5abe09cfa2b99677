#include "webhook/certificates/renewal.hpp"

#include <doctest/doctest.h>

#include "core/model/error.hpp"

namespace stepdown::webhook {
namespace {

// A certificate's text is "<ca1>", and that of one that it signed "<ca1>2".
struct Renewal {
  Keyring step(const Keyring& ring, Duration published = {}) {
    const Mint mint{
        [this](Time at, Duration life) { return Certificate{{fmt::format("<ca{}>", ++serial), "key"}, at + life}; },
        [this](const Certificate& by, const HostNames& names, Time at, Duration life) {
          REQUIRE(by.pem.key == "key");
          return Certificate{{by.pem.certificate + std::to_string(++serial), "key"}, at + life, names};
        }};
    return renewed(ring, published, policy, now, mint);
  }

  RenewalPolicy policy{.names = {"a"}, .authority_lifetime = 90s, .serving_lifetime = 30s, .interval = 1s};
  Time now{1000h};
  int serial = 0;
};

}  // namespace

TEST_CASE_FIXTURE(Renewal, "the certificate is replaced when a third of its life is left") {
  const Keyring first = step({});
  CHECK(trust_bundle(first) == "<ca1>\n");
  now += 19s;
  CHECK(step(first) == first);
  now += 1s;
  const Keyring second = step(first);
  CHECK(second.authority == first.authority);
  CHECK(second.serving->pem.certificate == "<ca1>3");
}

TEST_CASE_FIXTURE(Renewal, "a new authority signs only once it has been published for a while") {
  Keyring ring = step({});
  now += 60s;
  ring = step(ring, 1h);
  CHECK(trust_bundle(ring) == "<ca1>\n<ca3>\n");
  CHECK(ring.serving->pem.certificate.starts_with("<ca1>"));
  CHECK(step(ring, 2s) == ring);
  ring = step(ring, 3s);
  CHECK(ring.serving->pem.certificate.starts_with("<ca3>"));
  CHECK(trust_bundle(ring) == "<ca1>\n<ca3>\n");
  CHECK(ring.previous->pem.key.empty());
  now += 30s;
  CHECK(trust_bundle(step(ring)) == "<ca3>\n");
}

TEST_CASE_FIXTURE(Renewal, "an expired authority is replaced at once") {
  const Keyring old = step({});
  now += 1h;
  const Keyring ring = step(old);
  CHECK(trust_bundle(ring) == "<ca3>\n");
  CHECK(ring.serving->pem.certificate == "<ca3>4");
}

TEST_CASE_FIXTURE(Renewal, "replicas that want different names settle on all of them") {
  Keyring ring = step({});
  policy.names = {"b"};
  ring = step(ring);
  CHECK(ring.serving->names == HostNames{"a", "b"});
  policy.names = {"a"};
  CHECK(step(ring) == ring);
}

TEST_CASE_FIXTURE(Renewal, "with the shortest lives allowed, a late replica is trusted by a late API server") {
  policy = {.authority_lifetime = 24s, .serving_lifetime = 12s, .interval = 1s};
  policy.check();
  std::vector<Keyring> history(3, step({}));
  Duration published{};
  for (int second = 0; second < 200; ++second, now += 1s) {
    history.push_back(step(history.back(), published));
    published = history.back().next && history.rbegin()[1].next ? published + 1s : 0s;
    for (const int replica_lag : {0, 1}) {
      const Keyring& served = history.rbegin()[replica_lag];
      REQUIRE(std::min(served.serving->expires, served.authority->expires) > now);
      for (const int server_lag : {0, 3}) {
        REQUIRE(trust_bundle(history.rbegin()[server_lag]).find(served.authority->pem.certificate) !=
                std::string::npos);
      }
    }
  }
  CHECK(history.back().authority->expires > history.front().authority->expires + 150s);
}

TEST_CASE("lives that leave no time to renew are refused") {
  CHECK_NOTHROW(RenewalPolicy{}.check());
  CHECK_THROWS_WITH_AS(RenewalPolicy{.serving_lifetime = 59s}.check(), "--certificate-lifetime must be at least 1m",
                       Error);
  CHECK_THROWS_AS(RenewalPolicy{.authority_lifetime = 1h}.check(), Error);
  CHECK_THROWS_AS(RenewalPolicy{.interval = 0s}.check(), Error);
}

}  // namespace stepdown::webhook
