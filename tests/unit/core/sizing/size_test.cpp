#include "core/sizing/savings.hpp"
#include "tests/unit/core/sizing/pods.hpp"

namespace stepdown::sizing {
namespace {

using Text = std::string_view;

ResourceList cpu(Text amount) {
  return amount.empty() ? ResourceList{} : ResourceList{{kCpu, Quantity::parse(amount).value()}};
}

Container step(Text request = "", Text limit = "") { return {"step-x", {cpu(request), cpu(limit)}}; }

Sizing sized(const PodContainers& pod, const LimitRangeItem& container, const Policy& policy = {},
             const LimitRangeItem& whole = {}) {
  const Limits limits = limits_of({{.container = container, .pod = whole}});
  return size(submitted(pod, limits), nullptr, limits, policy);
}

std::string requests(const std::vector<Container>& containers) {
  std::vector<std::string> all;
  for (const Container& each : containers) all.push_back(each.resources.requests.get(kCpu).decimal());
  return fmt::format("{}", fmt::join(all, " "));
}
std::string requests(const Sizing& sizing) { return requests(sizing.after.containers); }

const LimitRangeItem kOneCore{.default_request = cpu("1")};
const PodContainers kFourSteps{{step(), step(), step(), step()}};

}  // namespace

TEST_CASE("share divides the default among all steps, and changes only defaulted ones") {
  const Sizing sizing = sized({{step(), step("1"), step("", "1"), step("0"), {"sidecar-db"}}}, kOneCore);
  CHECK(requests(sizing) == "250m 1 1 250m 1");
  CHECK(sizing.given_back == cpu("500m"));
  CHECK(sizing.annotation.starts_with("share: pod requests cpu 4 to 3500m #"));
  CHECK(sizing.warnings.empty());
}

TEST_CASE("a share is at least min and one millicore, and at most the limit") {
  CHECK(requests(sized(kFourSteps, {.min = cpu("300m"), .default_request = cpu("1")})) == "300m 300m 300m 300m");
  CHECK(requests(sized(kFourSteps, {.default_request = cpu("2m")})) == "1m 1m 1m 1m");
  CHECK(requests(sized({{step("0", "100m"), step()}}, kOneCore)) == "100m 500m");
}

TEST_CASE("of several LimitRanges any may have supplied the default, and the smallest is shared") {
  const Limits limits = limits_of({{.container = {.default_request = cpu("2")}}, {.container = kOneCore}});
  const Submission pod{.spec = {{step("2"), step("1"), step("3"), step("2")}},
                       .sent = {{step(), step(), step(), step("2")}}};
  CHECK(requests(size(pod, nullptr, limits, {})) == "250m 250m 3 2");
}

TEST_CASE("requests are raised by the least that gets the pod admitted") {
  const LimitRangeItem limited{.default_limit = cpu("2"), .default_request = cpu("1")};
  LimitRangeItem with_ratio = limited;
  with_ratio.max_ratio = cpu("4");
  const Sizing sizing = sized(kFourSteps, with_ratio);
  CHECK(requests(sizing) == "500m 500m 500m 500m");
  CHECK(sizing.used(Rule::Admissible));
  CHECK(requests(sized(kFourSteps, limited, {}, {.min = cpu("1202m")})) == "301m 301m 300m 300m");
  CHECK(requests(sized(kFourSteps, limited, {}, {.max_ratio = cpu("5")})) == "400m 400m 400m 400m");
}

TEST_CASE("the ratio is checked in doubles, as the API server does") {
  CHECK(least_request({.max_ratio = cpu("4.03")}, kCpu, "4030m"_q) == "1001m"_q);
  CHECK(least_request({.max_ratio = cpu("4")}, kCpu, "4"_q) == "1"_q);
}

TEST_CASE("repair mends what only a defaulted limit breaks, and says so") {
  const LimitRangeItem range{
      .max = cpu("8"), .max_ratio = cpu("4"), .default_limit = cpu("2"), .default_request = cpu("1")};
  const Sizing sizing = sized({{step("250m"), step("6")}}, range);
  CHECK(requests(sizing) == "500m 6");
  CHECK(sizing.after.containers[1].resources.limits == cpu("6"));
  CHECK(sizing.warnings.size() == 2);

  CHECK(sized({{step("250m")}}, range, {.repair = false}).outcome == Outcome::Unchanged);
  CHECK(sized({{step("250m", "2")}}, range).outcome == Outcome::Unchanged);
  const Sizing above_max = sized({{step("9")}}, range);
  CHECK(above_max.outcome == Outcome::CannotSize);
  CHECK(above_max.warnings.at(0).ends_with("step-x's cpu limit (9) is not within max 8"));
}

TEST_CASE("repair leaves a request that is below min to its author") {
  const LimitRangeItem range{
      .min = cpu("100m"), .max_ratio = cpu("4"), .default_limit = cpu("2"), .default_request = cpu("1")};
  CHECK(sized({{step("50m")}}, range).outcome == Outcome::Unchanged);
}

TEST_CASE("peak lowers the steps to the largest of them") {
  const Policy peak{.mode = Mode::Peak};
  const Sizing sizing = sized({{step("100m"), step("2", "3"), step("1")}}, {}, peak);
  CHECK(requests(sizing) == "100m 950m 950m");
  CHECK(sizing.after.containers[1].resources.limits == cpu("3"));
  CHECK(requests(sized({{step("500m"), step("500m"), step("500m")}}, {.min = cpu("400m")}, peak)) == "400m 400m 400m");
  CHECK(requests(sized(kFourSteps, kOneCore, peak)) == "250m 250m 250m 250m");
}

TEST_CASE("init lowers a defaulted init container, but no sidecar and no stated value") {
  const PodContainers pod{{step("100m"), step("200m")}, {{"prepare"}, {"stated", {cpu("1")}}, {"db", {}, true}}};
  CHECK(sized(pod, kOneCore).outcome == Outcome::Unchanged);
  CHECK(requests(sized(pod, kOneCore, {.size_init_containers = true}).after.init_containers) == "300m 1 1");
}

TEST_CASE("the pod's mode comes before its namespace's, and that before the flag") {
  const Limits limits = limits_of({{.container = kOneCore}});
  Submission pod = submitted(kFourSteps, limits);
  const Namespace off{.annotations = {{kSizingAnnotation, "off"}}};
  CHECK(size(pod, nullptr, limits, {.mode = Mode::Off}).outcome == Outcome::Off);
  CHECK(size(pod, &off, limits, {}).outcome == Outcome::Off);
  pod.mode = "share";
  CHECK(size(pod, &off, limits, {.mode = Mode::Off}).outcome == Outcome::Sized);
  pod.mode = "Peak";
  CHECK(size(pod, &off, limits, {}).warnings ==
        std::vector<std::string>{
            "not sized: stepdown.dev/sizing on the pod is \"Peak\", not share, peak, measured or off"});
}

TEST_CASE("our annotation stops a second sizing, and one that the author copied does not") {
  const Limits limits = limits_of({{.container = kOneCore}});
  Submission pod = submitted(kFourSteps, limits);
  pod.sized = size(pod, nullptr, limits, {}).annotation;
  CHECK(size(pod, nullptr, limits, {}).outcome == Outcome::AlreadySized);
  pod.author_sent_sized = true;
  CHECK(size(pod, nullptr, limits, {}).outcome == Outcome::Sized);
}

TEST_CASE("a share that would exceed the pod's own request is not made") {
  const Sizing sizing = sized({.containers = {step("0"), step("0")}, .pod_level = {cpu("500m")}}, kOneCore);
  CHECK(sizing.outcome == Outcome::CannotSize);
  CHECK(sizing.changes.empty());
}

TEST_CASE("dividing a request that equalled its limit makes a pod Burstable") {
  const ResourceList both{{kCpu, "1"_q}, {kMemory, "1Gi"_q}};
  const Limits limits = limits_of({{.container = {.default_limit = both, .default_request = both}}});
  const Submission pod = submitted(kFourSteps, limits);
  CHECK(qos_class(kFourSteps) == Qos::BestEffort);
  CHECK(qos_class(pod.spec) == Qos::Guaranteed);
  CHECK(qos_class(size(pod, nullptr, limits, {}).after) == Qos::Burstable);
}

TEST_CASE("a survey adds up each mode over the pods that have steps") {
  const Limits limits = limits_of({{.container = kOneCore}});
  Submission opted_out = submitted({{step("2"), step("2")}}, limits);
  opted_out.mode = "off";
  Savings savings;
  for (const Submission& pod : {submitted(kFourSteps, limits), opted_out, submitted({{{"web"}}}, limits)})
    savings.add(pod, limits, {});
  CHECK(savings.pods == 2);
  CHECK(savings.requested.cpu == "8"_q);
  CHECK(savings.share.cpu == "3"_q);
  CHECK(savings.peak.cpu == "5"_q);
}

}  // namespace stepdown::sizing
