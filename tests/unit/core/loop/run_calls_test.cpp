#include "core/loop/run_calls.hpp"

#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

struct CallingForRuns {
  static LetIn lift(int number) { return {PodRef::of(*PodPtr{a_pod(std::to_string(number))})}; }
  [[nodiscard]] const effect::Call& made(std::size_t at) const { return std::get<effect::Call>(effects.at(at)); }

  RunsMemory memory;
  LoopEffects effects;
  std::uint64_t last_id = 0;
  RunCalls calls{{.binding_time = 500ms}, memory, effects, last_id};
  RunsPlan plan;
};

TEST_CASE_FIXTURE(CallingForRuns, "a burst of run calls is made a few at a time, and opening a node goes last") {
  plan.calls.emplace_back(NodeEdit{.node = "a", .closed = false});
  for (int number = 0; number < 17; ++number) plan.calls.emplace_back(lift(number));
  calls.carry_out(plan, kNow);
  CHECK(effects.size() == 16);
  CHECK_FALSE(calls.replied(made(0).id, reply::Finished{}, kNow));
  CHECK_FALSE(calls.replied(made(1).id, reply::Finished{}, kNow));
  CHECK(std::get<LetIn>(made(16).request) == lift(16));
  CHECK(std::holds_alternative<NodeEdit>(made(17).request));
}

TEST_CASE_FIXTURE(CallingForRuns, "a node is not closed while its opening is under way, but looked at again after it") {
  plan.calls = {NodeEdit{.node = "a", .closed = false}};
  calls.carry_out(plan, kNow);
  plan.calls = {NodeEdit{.node = "a", .closed = true}};
  calls.carry_out(plan, kNow);
  CHECK(effects.size() == 1);
  CHECK(calls.replied(made(0).id, reply::Finished{}, kNow) == kNow);
  calls.carry_out(plan, kNow);
  CHECK(calls.replied(made(1).id, reply::Finished{}, kNow) == kNow + 500ms);
}

}  // namespace
}  // namespace stepdown
