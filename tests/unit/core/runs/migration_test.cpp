#include "tests/unit/core/runs/fixture.hpp"

namespace stepdown {
namespace {

// As release 0.2.0 left it.
struct Upgraded : Placing {
  Upgraded() {
    change_node("a", [](Node& host) { host.run_resources = RunResources::Limited; });
  }

  static PodBuilder old_anchor(std::string_view cpu) {
    return an_assistant("old").states(cpu).with([](AnchorTraits& traits) {
      traits.stated.memory = Quantity{};
      traits.requests_run_resources = true;
    });
  }
};

TEST_CASE_FIXTURE(Upgraded, "an old anchor is let in once its node's kubelet has heard of the unlimited figure") {
  put(old_anchor("6"));
  CHECK(play(3s) == "close a, raise a");
  CHECK(play(2s) == "send old-assistant to a");
}

TEST_CASE_FIXTURE(Upgraded, "an old anchor that books nothing now still gets a node that admits it") {
  SUBCASE("it booked only its own request") { put(old_anchor("0")); }
  SUBCASE("it booked more than any node now has") { put(old_anchor("32")); }
  CHECK(play(1min).find("raise a") != std::string::npos);
}

TEST_CASE_FIXTURE(Upgraded, "without the right to raise the figure, an old anchor is made again") {
  failing["raise a"] = CallResult::Refused;
  put(old_anchor("6"));
  CHECK(play() == "close a, raise a, evict old-assistant, open a");
}

TEST_CASE_FIXTURE(Upgraded, "in a pause every node admits an old anchor") {
  join(node("b"));
  pause();
  put(old_anchor("6"));
  CHECK(play(1min) == "raise a, raise b");
}

TEST_CASE_FIXTURE(Upgraded, "the figures stay while a pod requests them, and the old Lease goes last") {
  put(old_anchor("6").on("a"));
  CHECK(play(1h) == "close a");
  remove("old-assistant");
  CHECK(play(2min) == "open a");
  CHECK(play(1h) == "clear a, delete the old Lease");
}

}  // namespace
}  // namespace stepdown
