#include <random>

#include <rapidcheck.h>

#include "tests/unit/core/sizing/pods.hpp"

namespace stepdown::sizing {
namespace {

struct Case {
  Limits limits;
  Submission pod;
  Policy policy;
};

class Generator {
 public:
  explicit Generator(std::uint32_t seed) : random_(seed) {}

  Case make() {
    std::vector<LimitRange> ranges(one_in(4) ? 2 : 1);
    for (LimitRange& each : ranges) each = range();
    PodContainers typed;
    for (int i = pick({1, 2, 3, 7}); i > 0; --i) typed.containers.push_back(container("step-x"));
    if (one_in(3)) typed.containers.push_back(container("sidecar"));
    while (one_in(3)) typed.init_containers.push_back({"init", container("").resources, one_in(3)});
    if (one_in(10)) typed.pod_level.requests[kCpu] = amount(kCpu, {2000, 8000});
    // The API server takes its defaults from the LimitRanges in any order.
    Submission pod = submitted(typed, limits_of({ranges[random_() % ranges.size()]}));
    apply_defaults(pod.spec, limits_of(ranges));
    return {limits_of(ranges),
            pod,
            {.mode = one_in(2) ? Mode::Share : Mode::Peak, .repair = !one_in(4), .size_init_containers = one_in(2)}};
  }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  int pick(std::initializer_list<int> choices) { return choices.begin()[random_() % choices.size()]; }
  Quantity amount(const Symbol& resource, std::initializer_list<int> choices) {
    return resource == kCpu ? Quantity::millis(pick(choices)) : Quantity::units(std::int64_t{pick(choices)} << 20);
  }

  LimitRange range() {
    LimitRange made;
    for (const Symbol& resource : {kCpu, kMemory}) {
      if (one_in(4)) continue;
      made.container.default_request[resource] = amount(resource, {500, 777, 1000});
      if (one_in(3)) made.container.min[resource] = amount(resource, {10, 200});
      if (one_in(5)) made.pod.min[resource] = amount(resource, {500, 1500});
      if (one_in(3)) continue;
      made.container.default_limit[resource] = amount(resource, {1000, 2000, 4030});
      if (one_in(3)) made.container.max[resource] = amount(resource, {4030, 8000});
      if (one_in(3)) made.container.max_ratio[resource] = Quantity::millis(pick({4030, 10000}));
      if (one_in(5)) made.pod.max_ratio[resource] = Quantity::millis(pick({4030, 6000}));
      if (one_in(8)) made.pod.max[resource] = amount(resource, {8000, 16000});
    }
    return made;
  }

  Container container(std::string name) {
    Container made{std::move(name)};
    for (const Symbol& resource : {kCpu, kMemory}) {
      if (one_in(4)) made.resources.requests[resource] = amount(resource, {0, 250, 500, 1000, 1000, 3000});
      if (one_in(6)) made.resources.limits[resource] = amount(resource, {1000, 3000});
    }
    return made;
  }

  std::mt19937 random_;
};

// Checks the property on each generated pod that sizing changes.
void for_sized_pods(const std::function<void(const Case&, const Sizing&)>& property) {
  int sized = 0;
  CHECK(rc::check([&] {
    Generator generator{*rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>())};
    for (int i = 0; i < 4; ++i) {
      const Case made = generator.make();
      const Sizing sizing = size(made.pod, nullptr, made.limits, made.policy);
      if (sizing.outcome != Outcome::Sized) continue;
      ++sized;
      property(made, sizing);
    }
  }));
  CHECK(sized > 500);
}

}  // namespace

TEST_CASE("a sized pod is admissible, and its changes lead to it") {
  for_sized_pods([](const Case& made, const Sizing& sizing) {
    PodContainers patched = made.pod.spec;
    for (const Change& change : sizing.changes) {
      Requirements& resources = (change.init ? patched.init_containers : patched.containers).at(change.index).resources;
      (change.of_limit ? resources.limits : resources.requests)[change.resource] = change.after;
    }
    RC_ASSERT(patched == sizing.after);
    RC_ASSERT_FALSE(refusal(patched, made.limits).has_value());
  });
}

TEST_CASE("sizing is idempotent, even where the author sent an annotation of their own") {
  for_sized_pods([](const Case& made, const Sizing& sizing) {
    for (const bool author_sent : {false, true}) {
      const Submission again{
          .spec = sizing.after, .sent = made.pod.sent, .sized = sizing.annotation, .author_sent_sized = author_sent};
      RC_ASSERT(size(again, nullptr, made.limits, made.policy).changes.empty());
    }
  });
}

TEST_CASE("only peak and repair change what the author stated, and never a limit") {
  for_sized_pods([](const Case& made, const Sizing& sizing) {
    for (const Change& change : sizing.changes) {
      const Container& sent = (change.init ? made.pod.sent.init_containers : made.pod.sent.containers)[change.index];
      const bool ours = change.init ? made.policy.size_init_containers && !sent.sidecar
                                    : made.policy.steps_of(made.pod)[change.index];
      RC_ASSERT(ours);
      RC_ASSERT(made.policy.repair || change.rule != Rule::Repair);
      if (change.of_limit) {
        RC_ASSERT_FALSE(sent.resources.limits.contains(change.resource));
      } else if (made.policy.mode == Mode::Share && change.rule != Rule::Repair) {
        RC_ASSERT(sent.resources.requests.get(change.resource).is_zero());
      }
    }
  });
}

TEST_CASE("repair touches only pods that would be refused") {
  for_sized_pods([](const Case& made, const Sizing& sizing) {
    RC_ASSERT(!sizing.used(Rule::Repair) || refusal(made.pod.spec, made.limits).has_value());
  });
}

TEST_CASE("an admissible pod is never given up on, unless it has a total of its own") {
  int admissible = 0;
  for (std::uint32_t seed = 0; seed < 3000; ++seed) {
    const Case made = Generator{seed}.make();
    if (refusal(made.pod.spec, made.limits) || made.pod.spec.pod_level != Requirements{}) continue;
    ++admissible;
    const Sizing sizing = size(made.pod, nullptr, made.limits, made.policy);
    INFO("seed ", seed, ": ", sizing.warnings.empty() ? "" : sizing.warnings.front());
    REQUIRE(sizing.outcome != Outcome::CannotSize);
  }
  CHECK(admissible > 500);
}

}  // namespace stepdown::sizing
