#pragma once

#include <functional>

#include <fmt/ranges.h>

#include "core/cluster/marks.hpp"
#include "core/loop/loop.hpp"
#include "core/model/overloaded.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/runs.hpp"

namespace stepdown {

// A Loop that holds runs, a group of 8-core nodes that has the node "a", and an API server that answers at once.
// The test plays the scheduler, and a node that is bought comes only by join().
class Placing {
 public:
  Placing() {
    policy.book_runs = true;
    policy.down.enabled = false;
    policy.down.drain.owners_at_hand = false;
    objects.unavailable_kinds = {"PipelineRun"};
    join(node("a"));
  }

  static NodeBuilder node(const Symbol& name) { return a_node(name).cpu("8"); }
  // A held assistant, named "RUN-assistant", whose run needs these cores.
  static PodBuilder run_of(const std::string& run, std::string_view cpu) {
    return an_assistant(run).states(cpu).held();
  }

  NodeGroup& group() { return cloud.groups.front(); }
  void join(const NodePtr& joining) {
    add(objects, joining);
    group().instances.push_back({joining->name.str(), joining->provider_id});
    group().target = std::max(group().target, static_cast<int>(group().instances.size()));
    tell(event::ClusterChanged{});
  }
  void stop_growth() { group().max = group().target; }
  void pause() { add(objects, Namespace{.name = policy.home_namespace, .annotations = {{kPausedAnnotation, "true"}}}); }

  // Created now, and in place of any pod of that name.
  void put(PodBuilder builder) {
    const PodPtr pod = builder.aged(kNow - now);
    remove(pod->name.view());
    add(objects, pod);
    if (pod->scheduling == Scheduling::Held) tell(event::PodHeld{});
    if (pod->scheduling == Scheduling::Unschedulable)
      tell(must_join_anchor(*pod) ? LoopEvent{event::FollowerUnschedulable{}} : event::PodUnschedulable{});
  }
  void remove(std::string_view name) {
    std::erase_if(objects.pods, [&](const PodPtr& pod) { return pod->name.view() == name; });
    tell(event::ClusterChanged{});
  }
  void bind(std::string_view name, const Symbol& host) {
    change_pod(name, [&](Pod& pod) {
      pod.node = host;
      pod.phase = Phase::Running;
      pod.scheduling = Scheduling::Untried;
    });
  }
  void change_pod(std::string_view name, const std::function<void(Pod&)>& how) {
    change(*std::ranges::find(objects.pods, name, [](const PodPtr& pod) { return pod->name.view(); }), how);
  }
  void change_node(const Symbol& name, const std::function<void(Node&)>& how) {
    change(*std::ranges::find(objects.nodes, name, &Node::name), how);
  }

  // Gives the Loop each scan and look that it asks for in that time. Returns its calls: "close a, send r to a".
  std::string play(Duration length = 5s) {
    if (!loop_) {
      loop_.emplace(policy, has_provider ? ControllerRole::Scale : ControllerRole::Steer, 1);
      tell(event::StartedLeading{});
    }
    const Time end = now + length;
    for (;;) {
      const Time scan = loop_->next_scan().value();
      const Time next = std::max(now, std::min(scan, loop_->next_look().value_or(scan)));
      if (next > end) break;
      cloud.as_of = now = next;
      scan <= now ? tell(event::Scanned{{objects, has_provider ? std::make_shared<const CloudView>(cloud) : nullptr}})
                  : tell(event::Looked{objects});
    }
    now = end;
    return fmt::to_string(fmt::join(std::exchange(calls_, {}), ", "));
  }
  void restart() { loop_.reset(); }
  void set_leading(bool leads) { leads ? tell(event::StartedLeading{}) : tell(event::StoppedLeading{}); }

  // Joined as in play().
  [[nodiscard]] std::string told(RunNotice::Kind kind) const {
    std::vector<std::string> messages;
    for (const RunNotice& notice : notices_) {
      if (notice.kind == kind) messages.push_back(notice.message);
    }
    return fmt::to_string(fmt::join(messages, ", "));
  }

  Policy policy;
  Objects objects;
  CloudView cloud{.groups = {{.id = "ci", .max = 10, .template_node = node("template")}}};
  bool has_provider = true;
  Time now = kNow;
  std::map<std::string, CallResult> failing;  // by the calls' words
  bool cache_lags = false;                    // no call to a pod or a node shows
  OfferTerms offered;

 private:
  template <class T>
  void change(std::shared_ptr<const T>& stored, const std::function<void(T&)>& how) {
    T changed = *stored;
    how(changed);
    stored = std::make_shared<const T>(std::move(changed));
    tell(event::ClusterChanged{});
  }

  void tell(LoopEvent event) {
    if (!loop_) return;
    for (const LoopEffect& next : loop_->on(std::move(event), now)) {
      match(
          next, [&](const effect::Call& call) { tell(event::Replied{call.id, serve(call.request)}); },
          [&](const effect::Write& all) {
            for (const ClusterWrite& each : all.writes) write(each);
          },
          [&](const Answer& answer) {
            if (const auto* notice = std::get_if<RunNotice>(&answer)) notices_.push_back(*notice);
          },
          [](const effect::Planned&) {});
    }
  }

  void write(const ClusterWrite& each) {
    if (const auto* offer = std::get_if<WriteOffer>(&each)) offered = offer->offer.terms;
    if (const auto* set = std::get_if<SetRunResources>(&each)) serve(*set);
    if (std::holds_alternative<DeleteOldLease>(each)) calls_.emplace_back("delete the old Lease");
    tell(event::Wrote{each});
  }

  LoopReply serve(const LoopRequest& request) {
    return match(
        request,
        [&](const NodeEdit& edit) {
          return attempt(fmt::format("{} {}", edit.closed.value() ? "close" : "open", edit.node),
                         [&] { change_node(edit.node, [&](Node& host) { host.closed = *edit.closed; }); });
        },
        [&](const LetIn& let_in) { return serve_let_in(let_in); },
        [&](const Eviction& eviction) {
          return attempt("evict " + eviction.pod->name.str(), [&] { remove(eviction.pod->name.view()); });
        },
        [&](const CreatePlaceholder& creation) { return serve_creation(creation); },
        [&](const DeletePlaceholder& deletion) { return attempt("unask", [&] { remove(deletion.pod.name.view()); }); },
        [&](const SetRunResources& set) {
          return attempt(fmt::format("{} {}", set.amount == RunResources::None ? "clear" : "raise", set.node),
                         [&] { change_node(set.node, [&](Node& host) { host.run_resources = set.amount; }); });
        },
        [&](const CloudCommand& command) -> LoopReply {
          const int to = std::get<Resize>(command).to;
          calls_.push_back(fmt::format("buy {}", to - std::exchange(group().target, to)));
          return Outcome{outcome::Done{}};
        },
        [](const auto&) -> LoopReply { return reply::Finished{"no read is served"}; });
  }

  LoopReply serve_creation(const CreatePlaceholder& creation) {
    return attempt("ask for " + creation.shape->request.cpu.decimal(), [&] {
      put(a_pod(creation.name.str())
              .in(creation.ns)
              .with([&](PodSpec& spec) {
                spec.request = creation.shape->request;
                spec.priority = std::numeric_limits<std::int32_t>::min();
              })
              .with([&](PodTraits& traits) { traits.placeholder_shape = creation.shape->name; })
              .with([&](Pod& pod) { pod.uid = fmt::format("{}@{}", pod.name, now.time_since_epoch().count()); }));
    });
  }

  LoopReply serve_let_in(const LetIn& let_in) {
    const std::string words = let_in.node.empty() ? fmt::format("lift {}", let_in.pod.name)
                              : let_in.nominate   ? fmt::format("send {} to {}", let_in.pod.name, let_in.node)
                                                  : fmt::format("let {} into {}", let_in.pod.name, let_in.node);
    return attempt(words, [&] {
      change_pod(let_in.pod.name.view(), [&](Pod& pod) {
        pod.has_run_gate = false;
        if (pod.scheduling == Scheduling::Held) pod.scheduling = Scheduling::Untried;
        if (!let_in.node.empty()) pod.let_in_to = let_in.node;
        if (let_in.nominate) pod.nominated_node = let_in.node;
      });
    });
  }

  LoopReply attempt(const std::string& words, const std::function<void()>& effect) {
    calls_.push_back(words);
    if (failing.contains(words)) return reply::Finished{"no", failing.at(words) == CallResult::Refused};
    if (!cache_lags) effect();
    return reply::Finished{};
  }

  std::optional<Loop> loop_;
  std::vector<std::string> calls_;
  std::vector<RunNotice> notices_;
};

}  // namespace stepdown
