#include "core/loop/loop.hpp"

#include "core/cluster/marks.hpp"
#include "core/loop/margins.hpp"
#include "core/model/overloaded.hpp"
#include "core/model/steady_time.hpp"
#include "tests/unit/support/builders.hpp"
#include "tests/unit/support/print.hpp"

namespace stepdown {
namespace {

std::string describe(const LoopRequest& request) {
  using Text = std::string;
  const auto of_edit = [](const NodeEdit& edit) {
    const char* verb = edit.taints.empty() ? "mark" : edit.taints.front().since ? "taint" : "untaint";
    return fmt::format("{} {}", verb, edit.node);
  };
  const auto of_command = [](const CloudCommand& command) {
    if (const auto* deletion = std::get_if<DeleteInstance>(&command)) return "delete " + deletion->instance;
    return fmt::format("resize to {}", std::get<Resize>(command).to);
  };
  return match(
      request, of_edit, of_command, [](const request::ReadNode& read) { return "read " + read.node.str(); },
      [](request::ListNodes) { return Text{"list nodes"}; },
      [](const Eviction& eviction) { return "evict " + eviction.pod->name.str(); },
      [](const LetIn& let_in) { return "let in " + let_in.pod.name.str(); },
      [](const CreatePlaceholder& creation) { return "create " + creation.name.str(); },
      [](const DeletePlaceholder& deletion) { return "delete " + deletion.pod.name.str(); },
      [](const SetRunResources& set) { return "advertise on " + set.node.str(); });
}

// A Loop, a cluster with one group, and the calls that the test has yet to answer.
struct Looping {
  Looping() {
    policy.down.unneeded_time = policy.down.delay_after_add = policy.down.delay_after_failure = 0s;
    policy.down.removal.linger_time = policy.down.removal.delay_after_taint = 0s;
  }

  NodeGroup& group() { return cloud.groups.front(); }
  Instance& launch(const std::string& name) {
    ++group().target;
    return group().instances.emplace_back(Instance{name, "test://" + name});
  }
  void join(const NodePtr& node) {
    objects.nodes.push_back(node);
    launch(node->name.str());
  }
  void change_node(const Symbol& name, const std::function<void(Node&)>& change) {
    NodePtr& stored = *std::ranges::find(objects.nodes, name, &Node::name);
    Node node = *stored;
    change(node);
    stored = std::make_shared<const Node>(std::move(node));
  }
  // As a leader leaves it that dies while the provider is being asked.
  void join_deleting(const Symbol& name) {
    join(a_node(name).taint(kDeletionTaint.str() + "=1:NoSchedule").annotation(kRemovalAnnotation, kRemovalDeleting));
  }
  void pause() {
    Namespace home{.name = "kube-system"};
    home.annotations[kPausedAnnotation] = "true";
    add(objects, home);
  }

  void tell(LoopEvent event) {
    if (!loop) {
      loop.emplace(policy, ControllerRole::Scale, 1);
      if (leads) tell(event::StartedLeading{});
    }
    for (LoopEffect& next : loop->on(std::move(event), now)) {
      match(
          next, [&](effect::Call& call) { calls.push_back(std::move(call)); },
          [&](effect::Write& write) { writes = std::move(write.writes); },
          [&](const effect::Planned& planned) { report = planned.report; }, [](const Answer&) {});
    }
  }
  void scan() {
    if (view_is_current) cloud.as_of = now;
    tell(event::Scanned{{objects, std::make_shared<const CloudView>(cloud)}});
    tell(event::TimerDue{});
  }
  void scan_for(Duration length) {
    for (const Time end = now + length; now < end; scan()) now += 10s;
  }

  std::string pending() const {
    std::vector<std::string> all;
    for (const effect::Call& call : calls) all.push_back(describe(call.request));
    return fmt::to_string(fmt::join(all, ", "));
  }
  void reply_with(std::string_view what, LoopReply reply) {
    const auto call = std::ranges::find(calls, what, [](const effect::Call& each) { return describe(each.request); });
    REQUIRE_MESSAGE(call != calls.end(), pending());
    const CallId id = call->id;
    calls.erase(call);
    tell(event::Replied{id, std::move(reply)});
  }
  // Answers the calls to the API server truly, until only those to the cloud are left. Returns what they were.
  std::string serve() {
    std::vector<std::string> served;
    const auto is_for_api = [](const effect::Call& each) {
      return !std::holds_alternative<CloudCommand>(each.request);
    };
    for (auto call = std::ranges::find_if(calls, is_for_api); call != calls.end();
         call = std::ranges::find_if(calls, is_for_api)) {
      served.push_back(describe(call->request));
      reply_with(served.back(), truth_about(call->request));
    }
    return fmt::to_string(fmt::join(served, ", "));
  }
  void serve(std::string_view what) {
    const auto call = std::ranges::find(calls, what, [](const effect::Call& each) { return describe(each.request); });
    REQUIRE_MESSAGE(call != calls.end(), pending());
    reply_with(what, truth_about(call->request));
  }
  LoopReply truth_about(const LoopRequest& request) {
    if (std::holds_alternative<request::ListNodes>(request)) return reply::NodesListed{objects.nodes, now};
    if (const auto* edit = std::get_if<NodeEdit>(&request)) {
      change_node(edit->node, [&](Node& node) {
        if (edit->unless_deleting && is_being_deleted(node)) return;
        for (const TaintChange& change : edit->taints) {
          std::erase_if(node.taints, [&](const Taint& taint) { return taint.key == change.key; });
          if (change.since) node.taints.push_back(*change.taint());
        }
        for (const auto& [key, value] : edit->annotations) {
          node.annotations.erase(key);
          if (value) node.annotations[key] = *value;
        }
      });
    }
    const auto* asked = std::get_if<request::ReadNode>(&request);
    if (asked == nullptr) return reply::Finished{};
    reply::NodeRead read{*std::ranges::find(objects.nodes, asked->node, &Node::name), {}, now};
    std::ranges::copy_if(objects.pods, std::back_inserter(read.pods), [&](const PodPtr& pod) {
      return pod->node == asked->node || pod->nominated_node == asked->node;
    });
    return read;
  }
  // Lets that much time pass, and says whether any node was given back in it.
  bool untaints_within(Duration length) {
    bool untainted = false;
    for (const Time end = now + length; now < end && !untainted;) {
      scan_for(10s);
      untainted = serve().find("untaint") != std::string::npos;
    }
    return untainted;
  }

  Policy policy;
  bool leads = true;
  bool view_is_current = true;
  Objects objects;
  CloudView cloud{.groups = {{.id = "ci", .max = 10, .template_node = a_node("template")}}};
  Time now = kNow;

  std::optional<Loop> loop;
  std::vector<effect::Call> calls;
  std::vector<ClusterWrite> writes;
  std::shared_ptr<const Report> report;
};

TEST_CASE_FIXTURE(Looping, "an empty node is tainted, read, marked and read again before its delete") {
  join(a_node("a"));
  scan();
  CHECK(serve() == "taint a, read a, mark a, read a");
  CHECK(pending() == "delete a");
}

TEST_CASE_FIXTURE(Looping, "a removal's last recheck comes after its turn is won") {
  join(a_node("a"));
  join(a_node("b"));
  scan();
  serve();
  REQUIRE(pending() == "delete a");
  add(objects, a_build("late").on("b"));
  reply_with("delete a", outcome::Done{});
  CHECK(serve() == "mark b, read b, untaint b");
  CHECK(pending() == "");
}

TEST_CASE_FIXTURE(Looping, "a growth goes ahead of waiting deletes, and beside a slow one") {
  join(a_node("a"));
  join(a_node("b"));
  scan();
  serve();
  add(objects, a_build("waiting").cpu("3"));
  scan();
  CHECK(pending() == "delete a, resize to 3");
  reply_with("delete a", outcome::Done{});
  CHECK(pending() == "resize to 3");
  reply_with("resize to 3", outcome::Done{});
  CHECK(pending() == "mark b");
}

TEST_CASE_FIXTURE(Looping, "no delete rests on a recheck that was long in coming") {
  join(a_node("a"));
  scan();
  for (const char* call : {"taint a", "read a", "mark a"}) serve(call);
  const LoopReply read = truth_about(request::ReadNode{"a"});
  now += 1min;
  reply_with("read a", read);
  CHECK(pending() == "");
  scan_for(10s);
  CHECK(serve() == "mark a, read a");
}

TEST_CASE_FIXTURE(Looping, "a removal stops for what the latest view says of its node") {
  join(a_node("a"));
  scan();
  SUBCASE("the provider would refuse") { group().cannot_remove = "it is rolling out"; }
  SUBCASE("it is another instance") { group().instances.front().id = "replacement"; }
  SUBCASE("it has left its group") { group().instances.clear(); }
  scan();
  CHECK(serve().ends_with("untaint a"));
  CHECK(pending() == "");
}

TEST_CASE_FIXTURE(Looping, "a node is not even tainted if the cloud would choose the victim, or it cannot be read") {
  SUBCASE("the cloud") {
    join(a_node("a"));
    group().cannot_remove = "the pool ends its oldest instance";
    scan();
    CHECK(name_of(report->plan.nodes[0].reason().value()) == "ProviderCannotRemove");
  }
  SUBCASE("the node") {
    join(a_node("a").with([](Node& node) { node.undecodable = true; }));
    scan();
    CHECK(name_of(report->plan.nodes[0].reason().value()) == "UndecodableNode");
  }
  CHECK(pending() == "");
}

TEST_CASE_FIXTURE(Looping, "a build that is nominated to a node keeps it") {
  join(a_node("a"));
  const PodPtr nominated = a_build("binding").with([](Pod& pod) { pod.nominated_node = "a"; });
  SUBCASE("in the plan, though it would fit elsewhere") {
    join(a_node("b").annotation("karpenter.sh/do-not-disrupt", "true"));
    add(objects, nominated);
    scan();
    CHECK(pending() == "");
  }
  SUBCASE("at the recheck") {
    scan();
    add(objects, nominated);
    CHECK(serve() == "taint a, read a, untaint a");
  }
}

TEST_CASE_FIXTURE(Looping, "a pause or a shutdown gives a node back, up to the moment of its delete") {
  join(a_node("a"));
  scan();
  for (const char* call : {"taint a", "read a", "mark a"}) serve(call);
  SUBCASE("pause") {
    pause();
    scan();
  }
  SUBCASE("shutdown") { tell(event::ShuttingDown{}); }
  CHECK_FALSE(loop->finished());
  CHECK(serve() == "read a, untaint a");
  CHECK(pending() == "");
}

TEST_CASE_FIXTURE(Looping, "a leader that has lost its Lease makes no further call") {
  join(a_node("a"));
  scan();
  for (const char* call : {"taint a", "read a", "mark a"}) serve(call);
  tell(event::StoppedLeading{});
  serve("read a");
  scan_for(1min);
  CHECK(pending() == "");
}

TEST_CASE_FIXTURE(Looping, "a machine that the cloud may be deleting stays closed until a view shows that it is not") {
  join(a_node("a"));
  scan();
  serve();
  scan_for(4min);
  reply_with("delete a", outcome::Unknown{{"timeout"}});
  SUBCASE("in a pause") { pause(); }
  SUBCASE("though a build has come") { add(objects, a_build("tolerant").on("a")); }
  SUBCASE("though it has left its group") { group() = {.id = "other"}; }
  CHECK_FALSE(untaints_within(4min));
  view_is_current = false;
  CHECK_FALSE(untaints_within(2min));
  view_is_current = true;
  CHECK(untaints_within(1min));
}

TEST_CASE_FIXTURE(Looping, "so does one that an earlier leader was deleting") {
  join_deleting("a");
  scan();
  SUBCASE("when a second delete is refused") {
    serve();
    reply_with("delete a", outcome::Failed{{"throttled"}});
  }
  SUBCASE("when it cannot be read") {
    now += 3min;
    reply_with("read a", reply::Finished{"no answer"});
  }
  SUBCASE("when we shut down") {
    tell(event::ShuttingDown{});
    serve("read a");
    CHECK(serve().find("untaint") == std::string::npos);
    CHECK(loop->finished());
  }
  CHECK(pending() == "");
}

TEST_CASE_FIXTURE(Looping, "a mark that the cache does not show yet is found by the recheck") {
  join(a_node("a").taint(kDeletionTaint.str() + "=1:NoSchedule"));
  pause();
  scan();
  change_node("a", [](Node& node) { node.annotations[kRemovalAnnotation] = kRemovalDeleting; });
  CHECK(serve() == "read a");
}

TEST_CASE_FIXTURE(Looping, "nor does a new removal wipe it out, when the cache shows not even the taint") {
  join(a_node("a"));
  scan();
  change_node("a", [](Node& node) {
    node.taints.push_back({kDeletionTaint, "1", Effect::NoSchedule});
    node.annotations[kRemovalAnnotation] = kRemovalDeleting;
  });
  SUBCASE("a pod has come") {
    add(objects, a_pod("late").on("a"));
    CHECK(serve() == "taint a, read a");
  }
  SUBCASE("a pause comes before the recheck") {
    pause();
    scan();
    CHECK(serve() == "taint a, untaint a");
  }
  CHECK(is_being_deleted(*objects.nodes.at(0)));
}

TEST_CASE_FIXTURE(Looping, "a standby counts the time that a delete may take from its own taking over") {
  leads = false;
  join_deleting("a");
  pause();
  scan_for(10min);
  tell(event::StartedLeading{});
  CHECK_FALSE(untaints_within(4min));
  CHECK(untaints_within(2min));
}

TEST_CASE_FIXTURE(Looping, "a node that leaves its group loses our marks, and keeps another autoscaler's") {
  const auto tainted = [](const Symbol& name) {
    return a_node(name).taint(kDeletionTaint.str() + "=1:NoSchedule").taint(kSoftTaint.str() + "=1:PreferNoSchedule");
  };
  add(objects,
      tainted("ours").annotation(kRemovalAnnotation, kRemovalDraining).annotation(kSoftTaintedAnnotation, "true"));
  add(objects, tainted("theirs"));
  scan();
  CHECK(serve() == "read ours, untaint ours");
  scan();
  std::erase_if(writes, [](const ClusterWrite& write) { return std::holds_alternative<WriteOffer>(write); });
  REQUIRE(writes.size() == 1);
  CHECK(std::get<Retaint>(writes[0]) == Retaint{"ours", {{kSoftTaint}}});
}

TEST_CASE_FIXTURE(Looping, "builds are given up only when we have ourselves seen their node unready for long enough") {
  join(a_node("a").unready().aged(24h));
  add(objects, a_build("ci").on("a"));
  scan();
  SUBCASE("whatever its own clock says") {}
  SUBCASE("it was ready for a moment between two passes") {
    scan_for(15min);
    change_node("a", [](Node& node) { node.ready_changed += 1s; });
  }
  SUBCASE("we could not see the cluster") { now += 1h; }
  scan_for(19min);
  CHECK(pending() == "");
  scan_for(2min);
  CHECK(pending() == "taint a");
}

TEST_CASE_FIXTURE(Looping, "a step of the wall clock runs out no timer") {
  policy.down.unneeded_time = 10min;
  join(a_node("a"));
  SteadyTime clock;
  Duration elapsed{};
  const auto scan_until = [&](Duration end, Duration step) {
    for (; elapsed < end; elapsed += 10s) {
      now = clock.read(elapsed, kNow + elapsed + step);
      scan();
    }
  };
  scan_until(1min, 0h);
  scan_until(9min, 1h);
  CHECK(pending() == "");
  scan_until(11min, 1h);
  CHECK(pending() == "taint a");
}

TEST_CASE_FIXTURE(Looping, "a standby changes nothing, and takes over with what it has seen") {
  leads = false;
  join(a_node("a").unready());
  add(objects, a_build("ci").on("a"));
  scan_for(21min);
  CHECK(pending() == "");
  CHECK(writes.empty());
  tell(event::StartedLeading{});
  CHECK(loop->next_scan() <= now);
  scan();
  CHECK(pending() == "taint a");
}

TEST_CASE_FIXTURE(Looping, "a node lingers after its last build, and after a restart") {
  policy.down.removal.linger_time = 1min;
  join(a_node("a"));
  SUBCASE("the build") {
    add(objects, a_build("ci").on("a"));
    scan_for(10min);
    objects.pods.clear();
  }
  SUBCASE("the restart") {}
  scan();
  scan_for(50s);
  CHECK(pending() == "");
  scan_for(10s);
  CHECK(pending() == "taint a");
}

struct OverdueInstance : Looping {
  OverdueInstance() {
    join(a_node("a").annotation("karpenter.sh/do-not-disrupt", "true"));
    launch("late");
    scan();
    scan_for(policy.cluster.provision_time - 10s);
  }
};

TEST_CASE_FIXTURE(OverdueInstance, "an unregistered instance is a removal like any other") {
  scan_for(10s);
  REQUIRE(pending() == "list nodes");
  CHECK(report->plan.removals.at(0).subject() == "instance late of group ci");
  std::string next;
  SUBCASE("it goes") { next = "delete late"; }
  SUBCASE("it has just registered") { add(objects, a_node("late")); }
  SUBCASE("under another name") {
    add(objects, a_node("ip-10-0-0-1").with([](Node& node) { node.provider_id.clear(); }));
  }
  SUBCASE("a pause") {
    pause();
    scan();
  }
  serve();
  CHECK(pending() == next);
}

TEST_CASE_FIXTURE(OverdueInstance, "no unregistered instance goes in a pause, or by a stale view") {
  SUBCASE("pause") { pause(); }
  SUBCASE("stale") {
    view_is_current = false;
    cloud.as_of = now - 4min;
  }
  scan_for(1min);
  CHECK(pending() == "");
}

TEST_CASE_FIXTURE(OverdueInstance, "nor does one go that may be alive") {
  SUBCASE("it has registered somewhere") { group().instances.back().registration = Registration::Done; }
  SUBCASE("the cloud would end another") { group().cannot_remove = "the pool ends its oldest instance"; }
  SUBCASE("it has taken over its predecessor's Node") {
    group().instances.erase(group().instances.begin());
    group().target = 1;
  }
  scan_for(1min);
  CHECK(pending() == "");
  CHECK(report->plan.cleanup.unregistered.at(0).kept);
}

TEST_CASE_FIXTURE(Looping, "nor those of a group that has never had a node here") {
  launch("theirs");
  scan_for(1h);
  CHECK(pending() == "");
}

TEST_CASE_FIXTURE(Looping, "failed instances go no faster than nodes may") {
  policy.down.max_parallelism = 2;
  cloud.cluster = group().cluster = "ours";
  for (const char* name : {"a", "b", "c"}) launch(name).launch_failure = ProviderFault{"stockout"};
  scan();
  CHECK(loop->memory().down.removals.size() == 2);
}

TEST_CASE_FIXTURE(Looping, "a target is lowered only once no launch is in flight") {
  cloud.cluster = group().cluster = "ours";
  group().target = 2;
  scan_for(1h);
  CHECK(pending() == "");
  group().can_lower_target = true;
  scan();
  CHECK(serve() == "list nodes");
  CHECK(pending() == "resize to 0");
}

TEST_CASE_FIXTURE(Looping, "a group whose one instance has failed at its minimum still grows") {
  cloud.cluster = group().cluster = "ours";
  group().min = 1;
  launch("dead");
  scan_for(1h);
  add(objects, a_build("waiting"));
  scan();
  CHECK(pending() == "resize to 2");
}

TEST_CASE_FIXTURE(OverdueInstance, "no growth runs beside a command that may set the target outright") {
  scan_for(10s);
  serve();
  scan_for(policy.cluster.initial_backoff);
  add(objects, a_build("first").cpu("3").on("a"));
  add(objects, a_build("waiting").cpu("3"));
  scan();
  CHECK(pending() == "delete late");
  reply_with("delete late", outcome::Done{});
  CHECK(pending() == "resize to 3");
}

TEST_CASE_FIXTURE(Looping, "a pod that turns unschedulable brings the next pass forward, unless it is a follower") {
  scan();
  CHECK(loop->next_scan() == now + 10s);
  tell(event::FollowerUnschedulable{});
  CHECK(loop->next_scan() == now + 10s);
  tell(event::PodUnschedulable{});
  CHECK(loop->next_scan() == now + 1s);
}

TEST_CASE_FIXTURE(Looping, "a follower gets a look at once, and an early pass while a run waits for a node") {
  policy.book_runs = true;
  scan();
  tell(event::FollowerUnschedulable{});
  CHECK(loop->next_look().value() < now + 1s);
  objects.unavailable_kinds = {"PipelineRun"};
  add(objects, a_build("busy").cpu("3").on("a"));
  join(a_node("a"));
  add(objects, an_assistant("run").states("3").held().aged(kNow - now));
  scan();
  CHECK(loop->next_scan() == now + 10s);
  tell(event::FollowerUnschedulable{});
  CHECK(loop->next_scan() == now + 1s);
}

TEST_CASE("a short scan interval lowers no margin for a real cloud") {
  const Policy usual = with_margins({});
  const Policy hasty = with_margins({.scan_interval = 100ms});
  CHECK(hasty.cluster.view_lag == usual.cluster.view_lag);
  CHECK(hasty.cluster.deletion_settle_time == usual.cluster.deletion_settle_time);
  CHECK(with_margins({.scan_interval = 100ms, .real_cloud = false}).cluster.view_lag < usual.cluster.view_lag);
  CHECK(with_margins({.scan_interval = 5min}).max_view_age == 15min);
}

}  // namespace
}  // namespace stepdown
