// Plans for random clusters, carried out on the naive model of the scheduler.

#include <algorithm>
#include <bit>
#include <ranges>
#include <set>
#include <utility>

#include "core/loop/pass.hpp"
#include "tests/unit/support/naive_fit.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/random_cluster.hpp"

namespace stepdown {
namespace {

// One group holds every node, no pod waits, and a node is due as soon as it is unneeded.
struct RandomPass {
  explicit RandomPass(std::uint64_t seed) {
    Dice dice{seed};
    snapshot.objects = random_cluster(dice);
    leave_out([](const Pod& pod) { return pod.node.empty(); });
    for (PodPtr& pod : snapshot.objects.pods) {
      if (dice.one_in(8)) pod = safe_to_evict(*pod);
    }
    NodeGroup group{.id = "all", .min = dice.below(3), .max = 100};
    for (const NodePtr& node : snapshot.objects.nodes) group.instances.push_back({node->uid, node->provider_id});
    group.target = static_cast<int>(group.instances.size());
    snapshot.cloud = std::make_shared<const CloudView>(CloudView{kNow, {group}});

    policy.down.retire = dice.one_in(2);
    policy.down.utilization_threshold = dice.pick({0.5, 1.0});
    policy.down.unneeded_time = 0s;
    policy.down.max_drain_parallelism = 10;
    policy.down.drain.owners_at_hand = false;
  }

  template <class Predicate>
  void leave_out(Predicate unwanted) {
    std::erase_if(snapshot.objects.pods, [&](const PodPtr& pod) { return unwanted(*pod); });
  }

  static PodPtr safe_to_evict(Pod pod) {
    PodTraits traits = *pod.traits;
    traits.safe_to_evict = SafeToEvict::Yes;
    pod.traits = Shared{traits};
    return std::make_shared<const Pod>(std::move(pod));
  }

  Plan plan(Time now = kNow) { return plan_pass(snapshot, memory, policy, now); }

  Snapshot snapshot;
  Memory memory;
  Policy policy;
};

bool goes(const NodeVerdict& judged) { return judged.spare_since().has_value(); }

// Whether the nodes can be removed and their pods placed in some order, such that the scheduler allows each placing.
// The order matters to affinity and spread, which hold when a pod is placed and need not hold after.
class Rehearsal {
 public:
  explicit Rehearsal(const Plan& plan) {
    for (const NodeVerdict& judged : plan.nodes | std::views::filter(goes)) steps_.push_back({judged.node->name});
    for (const NodeVerdict& judged : plan.nodes) {
      for (const Move& move : judged.moves) steps_.push_back({move.to->name, move.pod});
    }
  }

  bool succeeds(const NaiveCluster& cluster, std::uint64_t done = 0) {
    if (std::cmp_equal(std::popcount(done), steps_.size())) return true;
    if (!tried_.insert(done).second) return false;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const auto& [node, pod] = steps_[i];
      const std::uint64_t step = std::uint64_t{1} << i;
      if ((done & step) != 0 || (pod != nullptr && (cluster.has(pod->node) || !cluster.fits(*pod, node)))) continue;
      NaiveCluster next = cluster;
      pod != nullptr ? next.place(*pod, node) : next.remove_node(node);
      if (succeeds(next, done | step)) return true;
    }
    return false;
  }

 private:
  struct Step {
    Symbol node;
    const Pod* pod = nullptr;  // to place there; with none, the node is removed
  };

  std::vector<Step> steps_;
  std::set<std::uint64_t> tried_;
};

void check_every_pod_has_a_place(const Plan& plan, const Objects& objects) {
  for (const PodPtr& pod : objects.pods) {
    CAPTURE(pod->name.str());
    const auto verdict_of = [&](const Symbol& name) {
      return std::ranges::find(plan.nodes, name, [](const NodeVerdict& each) { return each.node->name; });
    };
    const NodeVerdict& home = *verdict_of(pod->node);
    const bool must_move = goes(home) && !pod->traits->daemon && !is_build(*pod);
    CHECK(std::ranges::count(home.moves, pod.get(), &Move::pod) == (must_move ? 1 : 0));
    if (is_build(*pod)) CHECK(home.as<verdict::Unneeded>() == nullptr);
    for (const Move& move : home.moves) CHECK_FALSE(goes(*verdict_of(move.to->name)));
  }
}

// A pod that is marked safe to evict blocks no verdict, but no removal starts that its budget cannot pay for.
void check_budgets(const Plan& plan, const Objects& objects) {
  for (const auto& budget : objects.budgets) {
    const auto covers = [&](const Pod& pod) { return pod.ns == budget->ns && budget->selector->matches(*pod.labels); };
    int planned = 0;
    for (const NodeVerdict& judged : plan.nodes) {
      for (const Move& move : judged.moves) {
        if (covers(*move.pod) && move.pod->traits->safe_to_evict != SafeToEvict::Yes) ++planned;
      }
    }
    int ordered = 0;
    for (const RemovalOrder& order : plan.removals) {
      for (const PodPtr& pod : objects.pods) {
        if (covers(*pod) && pod->node == order.node && !pod->traits->daemon) ++ordered;
      }
    }
    CHECK(planned <= budget->disruptions_allowed);
    CHECK(ordered <= budget->disruptions_allowed);
  }
}

// The nodes that go, each with its timer.
std::string summary(const Plan& plan) {
  std::string text;
  for (const NodeVerdict& judged : plan.nodes | std::views::filter(goes)) {
    text += fmt::format("{} {} {};", judged.node->name, name_of(judged.verdict), format_time(*judged.spare_since()));
  }
  return text;
}

TEST_CASE("a plan overfills no node, breaks no constraint, budget or minimum, and moves no build") {
  std::size_t moves = 0;
  for (const std::uint64_t seed : seeds(500)) {
    CAPTURE(seed);
    RandomPass pass{seed};
    // Retiring counts on more builds like those that end, so a pod may be sent to be near one that does not exist yet.
    if (pass.policy.down.retire) pass.leave_out([](const Pod& pod) { return !pod.spec->affinity.empty(); });
    // The second pass starts from the hints and timers of the first.
    for (const Plan& plan : {pass.plan(), pass.plan(kNow + 10s)}) {
      check_every_pod_has_a_place(plan, pass.snapshot.objects);
      check_budgets(plan, pass.snapshot.objects);
      CHECK(std::ssize(plan.nodes) - std::ranges::count_if(plan.nodes, goes) >= pass.snapshot.cloud->groups[0].min);
      CHECK(Rehearsal{plan}.succeeds(NaiveCluster{pass.snapshot.objects}));
      for (const NodeVerdict& judged : plan.nodes) moves += judged.moves.size();
    }
  }
  CHECK(moves > 0);
}

TEST_CASE("a node stays whose removal would strand a pod that the plan has moved") {
  const auto node = [](const Symbol& name, const Symbol& zone) { return a_node(name).label("zone", zone); };
  const auto keeper = [](const Symbol& home, std::string_view cpu) { return a_build(home.str()).cpu(cpu).on(home); };
  const Snapshot snapshot{
      objects_of(node("1-first", "a"), a_pod("follower").cpu("100m").near("app=db", "zone").on("1-first"),  //
                 node("2-second", "a"), a_pod("db").cpu("1").label("app", "db").on("2-second"),             //
                 node("3-nearly-full", "a"), keeper("3-nearly-full", "3500m"),                              //
                 node("4-elsewhere", "b"), keeper("4-elsewhere", "1"), Workload{"ReplicaSet", "default", "app"})};
  Memory memory;
  const Plan plan = plan_pass(snapshot, memory, {}, kNow);
  CHECK(goes(plan.nodes[0]));
  CHECK(sentence(plan.nodes[1].reason().value(), plan.nodes[1]) == "no node that stays can take default/follower");
}

// Affinity and spread are left out: the second pass takes pods straight to their final places, and by that other
// order one cluster in a thousand finds other nodes to spare.
TEST_CASE("while nothing changes, no node's timer is reset") {
  for (const std::uint64_t seed : seeds(500)) {
    CAPTURE(seed);
    RandomPass pass{seed};
    pass.leave_out([](const Pod& pod) { return !pod.spec->affinity.empty() || !pod.spec->spread.empty(); });
    const Plan first = pass.plan();
    const Plan second = pass.plan(kNow + 10s);
    for (std::size_t i = 0; i < first.nodes.size(); ++i) {
      if (goes(first.nodes[i])) CHECK(second.nodes[i].spare_since() == kNow);
    }
  }
}

TEST_CASE("a plan does not depend on the order of the objects") {
  for (const std::uint64_t seed : seeds(200)) {
    CAPTURE(seed);
    RandomPass reversed{seed};
    std::ranges::reverse(reversed.snapshot.objects.nodes);
    std::ranges::reverse(reversed.snapshot.objects.pods);
    std::ranges::reverse(reversed.snapshot.objects.budgets);
    CHECK(summary(reversed.plan()) == summary(RandomPass{seed}.plan()));
  }
}

}  // namespace
}  // namespace stepdown
