#include "core/neighbour/protection.hpp"

#include "tests/unit/core/loop/departures.hpp"

namespace stepdown {
namespace {

struct Protected : CiPool {
  Protected() { nodes({"a"}); }

  void put_runner(Protection protection, bool has_job, Duration age) {
    put(a_runner("runner")
            .on("a")
            .aged(age)
            .with([&](Pod& pod) { pod.started = pod.created; })
            .with([&](PodTraits& traits) { traits.protection = protection; })
            .with([](Work& work) { work = {.engine = Engine::Arc, .role = Role::Runner}; })
            .with([](Pod& pod) { pod.ties.runner = "runner"; }));
    objects.runners = {std::make_shared<const Runner>(
        Runner{.ns = "default", .name = "runner", .uid = "uid-runner", .has_job = has_job})};
  }

  std::string change() {
    pass();
    return plan.protection.empty() ? "" : plan.protection.front().on ? "protect" : "lift";
  }
};

TEST_CASE_FIXTURE(Protected, "a runner loses its protection while it is long idle, and gets it back with a job") {
  put_runner(Protection::On, false, 10min);
  CHECK(change().empty());
  put_runner(Protection::On, true, 2h);
  CHECK(change().empty());
  put_runner(Protection::On, false, 2h);
  CHECK(change() == "lift");
  put_runner(Protection::Lifted, false, 2h);
  CHECK(change().empty());
  put_runner(Protection::Lifted, true, 2h);
  CHECK(change() == "protect");
}

TEST_CASE_FIXTURE(Protected, "an author's protection is never lifted, nor a long build's") {
  put_runner(Protection::NotOurs, false, 2h);
  put(a_build("long").on("a").aged(30h).with([](PodTraits& traits) { traits.protection = Protection::On; }));
  CHECK(change().empty());
}

}  // namespace
}  // namespace stepdown
