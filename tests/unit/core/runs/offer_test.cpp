#include "core/runs/offering.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/runs.hpp"

namespace stepdown {
namespace {

struct Admitting {
  [[nodiscard]] std::string_view gets(const PodPtr& pod) const {
    const RunAdmission admission = admit_to_run(*pod, terms);
    CHECK_FALSE((admission.gate && admission.tolerate));
    return admission.gate ? "gate" : admission.tolerate ? "toleration" : "nothing";
  }

  OfferTerms terms{.holds_runs = true, .accepting = {"default"}, .largest_node = {"8"_q, "32Gi"_q}};
};

TEST_CASE_FIXTURE(Admitting, "only an anchor that the default scheduler will place is gated") {
  CHECK(gets(an_assistant("run")) == "gate");
  CHECK(gets(a_runner("runner")) == "gate");
  CHECK(gets(a_tied_step("run", "database")) == "gate");
  CHECK(gets(an_assistant("run").label("kueue.x-k8s.io/queue-name", "ci")) == "gate");
  const auto scheduled_by = [](const char* name) -> PodPtr {
    return an_assistant("run").with([&](PodSpec& spec) { spec.scheduler = name; });
  };
  CHECK(gets(scheduled_by("gke.io/optimize-utilization-scheduler")) == "gate");
  CHECK(gets(scheduled_by("volcano")) == "nothing");
  CHECK(gets(an_assistant("run").with([](PodSpec& spec) { spec.unmodelled = "resource claims"; })) == "nothing");
  CHECK(gets(an_assistant("run").on("a")) == "nothing");
  CHECK(gets(a_build("plain")) == "nothing");
}

TEST_CASE_FIXTURE(Admitting, "a follower gets the toleration only where one is known to be accepted") {
  CHECK(gets(a_task("run", "test")) == "toleration");
  CHECK(gets(a_task("run", "test").in("untried")) == "nothing");
}

TEST_CASE_FIXTURE(Admitting, "no pod is changed where a change was refused, or in a pause") {
  SUBCASE("refused") { terms.refusing = {"default"}; }
  SUBCASE("paused") { terms.holds_runs = false; }
  CHECK(gets(an_assistant("run")) == "nothing");
  CHECK(gets(a_task("run", "test")) == "nothing");
}

TEST_CASE_FIXTURE(Admitting, "the author of an impossible annotation is warned, if the largest node is known") {
  const auto warning = [&](std::string_view cpu) {
    return admit_to_run(*PodPtr{a_runner("runner").states(cpu)}, terms).warning;
  };
  CHECK(warning("8").empty());
  CHECK(warning("9") == "this run's annotations ask for 9 cpu, which is more than any node has, so they are ignored");
  terms.largest_node = {};
  CHECK(warning("9").empty());
}

TEST_CASE("an offer is renewed long before it lapses, and at once when it stops holding") {
  Offering offering;
  const OfferTerms holding{.holds_runs = true};
  const Offer first = offering.due(holding, 10s, kNow).value();
  CHECK(first.open_at(kNow + 119s));
  CHECK_FALSE(first.open_at(kNow + 2min));
  offering.record(first, CallResult::Done, kNow);
  CHECK_FALSE(offering.due(holding, 10s, kNow + 10s));
  CHECK(offering.due(holding, 10s, kNow + 20s));
  CHECK(offering.due({}, 10s, kNow + 1s));

  offering.record(offering.due(holding, 10s, kNow + 20s).value(), CallResult::Failed, kNow + 20s);
  CHECK_FALSE(offering.has_lapsed(kNow + 119s));
  CHECK(offering.has_lapsed(kNow + 2min));
}

}  // namespace
}  // namespace stepdown
