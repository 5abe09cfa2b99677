// Room for runs, over whole passes.

#include "tests/unit/support/runs.hpp"

#include "core/cluster/marks.hpp"
#include "core/loop/pass.hpp"
#include "core/runs/booking.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

// One group of 8-core nodes.
struct RunPool {
  RunPool() {
    policy.book_runs = true;
    policy.down.retire = true;
    policy.down.drain.owners_at_hand = false;
  }

  static NodeBuilder node(const Symbol& name) { return a_node(name).cpu("8"); }
  static NodeBuilder advertising(const Symbol& name, std::string_view millicores = "8000") {
    return node(name).has(kRunMillicores, millicores).has(kRunMemory, "16Gi");
  }
  static PodPtr booked(const PodPtr& anchor, int cores) { return with_booking(*anchor, {Quantity::units(cores)}); }

  template <class... Things>
  void pass(const Things&... things) {
    snapshot.objects = objects_of(things...);
    NodeGroup group{.id = "ci", .max = 20, .target = static_cast<int>(snapshot.objects.nodes.size())};
    group.template_node = node("template");
    for (const NodePtr& each : snapshot.objects.nodes) {
      group.instances.push_back({each->name.str(), each->provider_id, {}, InstanceState::Running});
    }
    snapshot.cloud = std::make_shared<const CloudView>(CloudView{.as_of = now, .groups = {group}});
    plan = plan_pass(snapshot, memory, policy, now);
  }

  [[nodiscard]] int bought() const { return plan.scale_up.growths.empty() ? 0 : plan.scale_up.growths.front().add; }
  [[nodiscard]] std::string advertised() const {
    std::string text;
    for (const auto& [name, room] : plan.advertising.nodes) text += fmt::format("{}={} ", name, room.cpu.to_millis());
    return text;
  }
  [[nodiscard]] auto retiring() const {
    return std::ranges::count_if(plan.nodes, [](const NodeVerdict& each) { return each.as<verdict::Retiring>(); });
  }

  Policy policy;
  Memory memory;
  Snapshot snapshot;
  Plan plan;
  Time now = kNow;
};

TEST_CASE_FIXTURE(RunPool, "nodes advertise what their other pods leave, and only then may anchors book") {
  pass(node("a"), a_pod("web").cpu("3").on("a"));
  CHECK(advertised() == "a=5000 ");
  CHECK_FALSE(plan.advertising.offer);

  pass(advertising("a", "5000"), a_pod("web").cpu("3").on("a"));
  CHECK(advertised().empty());
  CHECK(plan.advertising.offer.value().offer.value().shapes.at(0).allocatable.cpu == Quantity::units(8));
}

TEST_CASE_FIXTURE(RunPool, "a node never advertises less than is booked, which a restarted kubelet would enforce") {
  pass(advertising("a"), booked(an_assistant("run").on("a"), 6), a_pod("web").cpu("5").on("a"));
  CHECK(advertised() == "a=6000 ");
}

TEST_CASE_FIXTURE(RunPool, "a burst of anchors buys the nodes that their bookings need") {
  pass(advertising("a"), booked(an_assistant("r0").on("a"), 6), booked(an_assistant("r1"), 6),
       booked(an_assistant("r2"), 4), booked(an_assistant("r3"), 4));
  CHECK(bought() == 2);
}

TEST_CASE_FIXTURE(RunPool, "an anchor waits for a new node that has a taint from its boot, and no room advertised") {
  pass(node("new").aged(10s).taint("cni:NoSchedule"), booked(an_assistant("run").aged(2min), 6));
  CHECK(bought() == 0);
}

TEST_CASE_FIXTURE(RunPool, "retiring leaves room for what runs have booked, though no task runs now") {
  const auto two_runs_of = [&](int cores) {
    memory = {};
    pass(advertising("a"), advertising("b"), booked(an_assistant("r1").on("a"), cores),
         booked(an_assistant("r2").on("b"), cores));
  };
  two_runs_of(6);
  CHECK(retiring() == 0);
  two_runs_of(3);
  CHECK(retiring() == 1);
}

TEST_CASE_FIXTURE(RunPool, "builds are to fill what stays, then what retires, and never a run's room") {
  const auto order = [&] {
    memory = {};
    pass(advertising("empty"), advertising("light"), advertising("busy"), advertising("full"), advertising("runs"),
         a_build("one").cpu("1").on("light"), a_build("two").cpu("7").on("busy"), a_build("three").cpu("8").on("full"),
         booked(an_assistant("run").cpu("1").on("runs"), 8));
    return plan.advertising.offer.value().offer.value().fill_order;
  };
  const FillOrder tiers = order();
  REQUIRE(tiers.size() == 2);
  CHECK(std::set{tiers[0].at(0), tiers[1].at(0)} == std::set<Symbol>{"busy", "light"});
  const auto first =
      std::ranges::find(plan.nodes, tiers[0][0], [](const NodeVerdict& each) { return each.node->name; });
  CHECK(first->as<verdict::Unremovable>() != nullptr);

  policy.pack_builds = false;
  CHECK(order().empty());
}

TEST_CASE_FIXTURE(RunPool, "a pause withdraws the offer, and lets in the anchors that have booked") {
  Namespace home{.name = policy.home_namespace};
  home.annotations[kPausedAnnotation] = "true";
  pass(home, advertising("a"), booked(an_assistant("r1").on("a"), 6), booked(an_assistant("r2"), 6));
  CHECK_FALSE(plan.advertising.offer.value().offer);
  CHECK(plan.advertising.nodes.at(0).room == kUnlimitedRoom);

  now += 1h;
  pass(home, advertising("a"), booked(an_assistant("r1").on("a"), 6), booked(an_assistant("r2").on("a"), 6));
  CHECK(advertised() == "a=0 ");
}

TEST_CASE_FIXTURE(RunPool, "an anchor that booked more than any node now has is let onto one") {
  pass(advertising("a"));
  pass(advertising("a"), booked(an_assistant("run").aged(1s), 32));
  CHECK(advertised() == "a=32000 ");
}

TEST_CASE_FIXTURE(RunPool, "an overdue anchor is let onto a busy node that could hold its run, before a small one") {
  pass(advertising("busy", "1000"), a_pod("web").cpu("7").on("busy"), advertising("small", "2000").cpu("2"),
       booked(an_assistant("run").aged(1h), 6));
  CHECK(advertised() == "busy=6000 ");
}

TEST_CASE_FIXTURE(RunPool, "without the webhook, followers that wait buy nodes for the runs to come") {
  const PodPtr first = an_assistant("r1").aged(2min).on("a");
  const PodPtr running = a_task("r1", "test").cpu("6").on("a");
  pass(advertising("a"), first, running);
  CHECK(bought() == 0);

  const auto overfull = [&] {
    pass(advertising("a"), first, running, an_assistant("r2").aged(1min).on("a"), a_task("r2", "test").cpu("6"));
  };
  overfull();
  CHECK(bought() == 2);
  now += 1h;  // a run that is stuck for good says nothing of those to come
  overfull();
  CHECK(bought() == 0);
}

TEST_CASE_FIXTURE(RunPool, "without the right to advertise there is one complaint, and no offer") {
  int complaints = 0;
  for (int passes = 0; passes < 30; ++passes, now += 10s) {
    pass(node("a"), node("b"));
    CHECK_FALSE(plan.advertising.offer);
    for (const AdvertiseRoom& write : plan.advertising.nodes)
      complaints += record_write(write, false, memory.runs, now);
  }
  CHECK(complaints == 1);
}

}  // namespace
}  // namespace stepdown
