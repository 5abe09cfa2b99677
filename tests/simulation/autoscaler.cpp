#include "tests/simulation/autoscaler.hpp"

#include "core/cluster/marks.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown::simulation {
namespace {

constexpr Duration kCallTime = 200ms;
constexpr Duration kMaxRestart = 20s;

void set_cordon(Node& node, bool cordoned) {
  node.cordoned = cordoned;
  node.annotations = {};
  if (cordoned) node.annotations[kCordonedAnnotation] = "true";
}

}  // namespace

Autoscaler::Autoscaler(World& world, Kubernetes& kubernetes, Cloud& cloud)
    : world_(world), kubernetes_(kubernetes), cloud_(cloud), policy_(world.scenario.policy) {
  kubernetes.on_unschedulable = [this] {
    if (next_pass_) pass_after(world_.scenario.scan_interval / 10);
  };
  start();
}

void Autoscaler::start() {
  // A new process lists everything afresh.
  std::ignore = kubernetes_.watched({});
  std::ignore = cloud_.view({});
  memory_ = {.up = {.seed = world_.scenario.seed + life_}};
  pass_after({});
  if (world_.faults.crash_every > 0s) later(world_.chance.until_next(world_.faults.crash_every), [this] { crash(); });
}

void Autoscaler::crash() {
  if (world_.faults.crash_every == 0s) return;
  ++world_.result.crashes;
  ++life_;
  answers_.clear();
  next_pass_.reset();
  later(1s + world_.chance.up_to(kMaxRestart), [this] { start(); });
}

void Autoscaler::later(Duration delay, Work work) {
  world_.clock.after(delay, [this, life = life_, work = std::move(work)] {
    if (life == life_) work();
  });
}

void Autoscaler::pass_after(Duration delay) {
  const Time due = world_.clock.now() + delay;
  if (next_pass_ && *next_pass_ <= due) return;
  next_pass_ = due;
  later(delay, [this, due] {
    if (next_pass_ != due) return;
    next_pass_.reset();
    pass();
    pass_after(world_.scenario.scan_interval);
  });
}

void Autoscaler::pass() {
  ++world_.result.passes;
  for (const Work& take_in : std::exchange(answers_, {})) take_in();
  const Snapshot snapshot{kubernetes_.watched(world_.faults.watch_lag), cloud_.view(world_.faults.view_lag)};
  const Plan plan = plan_pass(snapshot, memory_, policy_, world_.clock.now());
  memory_.cluster.failures.clear();
  commit(plan, memory_);

  for (const CloudCommand& command : plan.commands()) {
    later(kCallTime, [this, command] {
      cloud_.execute(command, [this, command, life = life_](const Outcome& outcome) {
        if (life != life_) return;
        answers_.emplace_back(
            [=, this] { memory_.cluster.answered(command, outcome, policy_.cluster, world_.clock.now()); });
      });
    });
  }
  for (const RemovalOrder& order : plan.removals) {
    const auto removal = std::make_shared<Removal>(order, policy_.down.removal,
                                                   policy_.cluster.expendable_priority_cutoff, world_.clock.now());
    take_step(removal, removal->first_step());
  }
  for (const Retaint& each : plan.retaints) {
    later(kCallTime, [this, each] { call_api([&] { retaint(each.node, each.changes); }); });
  }
}

void Autoscaler::take_step(const std::shared_ptr<Removal>& removal, const RemovalStep& step) {
  const auto call = [&](Duration delay, auto answer) {
    later(delay + kCallTime, [=, this] { take_step(removal, answer()); });
  };
  const auto mark = [this, removal](bool marked) {
    return call_api([&] {
      const Symbol& name = removal->order().node;
      retaint(name, {{kDeletionTaint, marked ? std::optional{world_.clock.now()} : std::nullopt}});
      kubernetes_.edit_node(name, [&](Node& node) { set_cordon(node, marked && policy_.down.removal.cordon); });
    });
  };
  match(
      step, [&](step::TaintAndCordon) { call({}, [=] { return removal->marked(mark(true)); }); },
      [&](step::Recheck next) { call(next.after, [=, this] { return look(*removal); }); },
      [&](const step::Evict& next) { call({}, [=, this] { return removal->evicted(evict(next)); }); },
      [&](step::Delete) {
        cloud_.execute(removal->order().deletion, [this, removal, life = life_](const Outcome& outcome) {
          if (life == life_) take_step(removal, removal->deleted(outcome));
        });
      },
      [&](step::Untaint) {
        call({}, [=] {
          mark(false);
          return removal->unmarked();
        });
      },
      [&](const step::End& end) {
        world_.result.removals_aborted += end.result.end == RemovalEnd::Aborted ? 1 : 0;
        answers_.emplace_back(
            [=, this] { record_result(removal->order(), end.result, memory_, policy_, world_.clock.now()); });
      });
}

RemovalStep Autoscaler::look(Removal& removal) {
  if (const Fault fault = call_api([] {})) return removal.could_not_look(*fault, world_.clock.now());
  const Symbol& name = removal.order().node;
  return removal.looked(kubernetes_.nodes().find(name.str()).get(), kubernetes_.pods_on(name), world_.clock.now());
}

Fault Autoscaler::evict(const step::Evict& step) {
  Fault first;
  for (const Eviction& eviction : step.evictions) {
    bool allowed = true;
    const Fault fault = call_api([&] { allowed = kubernetes_.evict(eviction.pod->name, eviction.grace); });
    if (!first) first = allowed ? fault : "its budget allows no disruption";
  }
  return first;
}

void Autoscaler::retaint(const Symbol& name, const std::vector<TaintChange>& changes) {
  world_.last_write = world_.clock.now();
  kubernetes_.edit_node(name, [&](Node& node) {
    for (const TaintChange& change : changes) {
      const bool had = std::erase_if(node.taints, [&](const Taint& taint) { return taint.key == change.key; }) > 0;
      if (!change.since) continue;
      node.taints.push_back(*change.taint());
      if (change.key == kRetiringTaint && !had) ++world_.result.retirements;
    }
  });
}

Fault Autoscaler::call_api(const Work& call) {
  const bool fails = world_.chance.happens(world_.faults.api_error);
  if (!fails || world_.chance.one_in(2)) call();
  return fails ? Fault{"the API server did not answer"} : std::nullopt;
}

}  // namespace stepdown::simulation
