#include <thread>

#include "core/model/containers.hpp"
#include "core/model/error.hpp"
#include "core/model/pod.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {

TEST_CASE("durations read as Go's do") {
  CHECK(parse_duration("333ms") == 333ms);
  CHECK(parse_duration("1h30m") == 90min);
  CHECK(parse_duration("1.5h") == 90min);
  CHECK(parse_duration("-.5s") == -500ms);
  CHECK(parse_duration("0") == 0s);
  for (const char* text : {"", "5", "1d", "s", "1h 30m", "1..5s", "3000000h"}) CHECK_FALSE(parse_duration(text));
  CHECK(format_duration(90min + 5ms) == "1h30m5ms");
  CHECK(format_age(50h + 5min) == "2d2h");
  CHECK(format_age(61min + 5s) == "1h1m");
}

TEST_CASE("times read and print as RFC 3339") {
  CHECK(parse_time("2026-01-01T00:00:00Z") == Time{1'767'225'600s});
  CHECK(parse_time("2026-01-01T02:00:00.250000+02:00") == Time{1'767'225'600s + 250ms});
  CHECK(parse_time("2026-01-01 00:00:00+00:00") == Time{1'767'225'600s});
  CHECK(format_time(parse_time("0001-01-01T00:00:00Z").value()) == "0001-01-01T00:00:00Z");
  CHECK_FALSE(parse_time("2026-01-01T00:00:00"));
}

TEST_CASE("selectors read kubectl's syntax") {
  const Selector selector = Selector::parse("pool=ci, zone in (a, b),!spot,tier!=web,cores>8");
  CHECK(selector.str() == "pool=ci,zone in (a,b),!spot,tier!=web,cores>8");
  CHECK(selector.matches({{"pool", "ci"}, {"zone", "b"}, {"cores", "16"}}));
  CHECK_FALSE(selector.matches({{"pool", "ci"}, {"zone", "b"}, {"cores", "many"}}));
  CHECK_FALSE(selector.matches({{"pool", "ci"}, {"zone", "b"}, {"cores", "16"}, {"spot", ""}}));
  CHECK(Selector::parse("").matches({}));
  for (const char* text : {"a b", "a in ()", "a>b", "a=b=c", "=b"}) CHECK_THROWS_AS((void)Selector::parse(text), Error);
}

TEST_CASE("taints read kubectl's syntax") {
  CHECK(Taint::parse("gpu=yes:NoExecute") == Taint{"gpu", "yes", Effect::NoExecute});
  CHECK(Taint::parse("gpu:NoSchedule").str() == "gpu:NoSchedule");
  for (const char* text : {"NoSchedule", "gpu=yes", "gpu:Never"}) CHECK_THROWS_AS((void)Taint::parse(text), Error);
}

TEST_CASE("a pod's effective request") {
  const auto cpu = [](Quantity amount, bool sidecar = false) { return Container{"c", {{{kCpu, amount}}}, sidecar}; };
  PodContainers pod{.containers = {cpu("1"_q), cpu("1"_q)}};
  CHECK(effective_request(pod).cpu == "2"_q);
  CHECK(effective_request(pod).pods == "1"_q);

  SUBCASE("counts an init container with the sidecars before it") {
    pod.init_containers = {cpu("1"_q, true), cpu("4"_q), cpu("500m"_q, true)};
    CHECK(effective_request(pod).cpu == "5"_q);
  }
  SUBCASE("counts every sidecar beside the containers") {
    pod.init_containers = {cpu("2"_q), cpu("500m"_q, true)};
    CHECK(effective_request(pod).cpu == "2500m"_q);
  }
  SUBCASE("takes a pod-level request in place of the total, and adds overhead") {
    pod.pod_level.requests = {{kCpu, "3"_q}};
    pod.overhead = {{kCpu, "100m"_q}};
    CHECK(effective_request(pod).cpu == "3100m"_q);
  }
  SUBCASE("derives missing requests from limits") {
    pod.pod_level.limits = {{kCpu, "8"_q}, {kMemory, "1Gi"_q}};
    default_requests(pod);
    CHECK(effective_request(pod).cpu == "2"_q);
    CHECK(effective_request(pod).memory == "1Gi"_q);
  }
}

TEST_CASE("an error that quotes a NUL keeps the rest of its message") {
  const Error error{"{}: not a quantity", std::string_view{"\0cpu", 4}};
  CHECK(std::string{error.what()} == "\\x00cpu: not a quantity");
}

TEST_CASE("an immutable string compares by its text, which its copies share and keep") {
  std::optional<ImmutableString> original{"a name that is too long for a small string"};
  const ImmutableString copy = *original;
  CHECK(copy.view().data() == original->view().data());
  original.reset();
  CHECK(copy == ImmutableString{"a name that is too long for a small string"});
  CHECK(copy < ImmutableString{"b"});
  CHECK(ImmutableString{""} == ImmutableString{});
  CHECK(ImmutableString{std::string_view{"a\0b", 3}}.str().size() == 3);
}

TEST_CASE("equal values are stored once, and freed with their last holder on any thread") {
  const std::size_t before = Shared<std::string>::population();
  {
    const Symbol one = "build-1";
    const Symbol other = std::string{"build-1"};
    CHECK(&one.str() == &other.str());
    CHECK(Shared<std::string>::population() == before + 1);
    const auto churn = [] {
      for (int i = 0; i < 5000; ++i) const Shared labels{Labels{{"run", std::to_string(i % 3)}}};
    };
    const std::jthread first{churn};
    const std::jthread second{churn};
  }
  CHECK(Shared<std::string>::population() == before);
}

}  // namespace stepdown
