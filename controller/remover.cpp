#include "controller/remover.hpp"

#include "controller/node_calls.hpp"
#include "core/cluster/marks.hpp"
#include "core/model/overloaded.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

// A refusal by a budget may come with Retry-After, which the client would wait out.
constexpr Duration kCallLimit = 5s;
constexpr Duration kNap = 200ms;

template <class Work>
Fault fault_of(Work work) {
  try {
    work();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }
}

class Steps {
 public:
  Steps(const Remover& remover, Removal& removal, std::stop_token stop)
      : remover_(remover), removal_(removal), order_(removal.order()), stop_(std::move(stop)) {}

  [[nodiscard]] bool interrupted() const { return stop_.stop_requested() || remover_.called_off(); }

  RemovalStep operator()(step::TaintAndCordon) const {
    const NodeEdit edit{{{kDeletionTaint, wall_now()}}, remover_.cordon ? Cordon::Set : Cordon::Leave, order_.node_uid};
    return removal_.marked(fault_of([&] { edit_node(remover_.client, order_.node, edit, {stop_}); }));
  }

  RemovalStep operator()(step::Recheck look) const {
    for (const auto start = Steady::now(); since(start) < look.after;) {
      if (interrupted()) return look;
      sleep_for(stop_, std::min(kNap, look.after - since(start)));
    }
    std::optional<Node> node;
    All<Pod> pods;
    const Fault fault = fault_of([&] {
      node = read_node(remover_.client, order_.node, {stop_});
      pods = list_pods_on(remover_.client, order_.node, {stop_});
    });
    if (fault) return removal_.could_not_look(*fault, wall_now());
    return removal_.looked(node ? &*node : nullptr, pods, wall_now());
  }

  RemovalStep operator()(const step::Evict& step) const {
    Fault first;
    for (const Eviction& eviction : step.evictions) {
      if (interrupted() || !remover_.may_write()) break;
      const Fault fault = fault_of([&] { evict(remover_.client, eviction, {stop_, kCallLimit}); });
      remover_.on_eviction(*eviction.pod, fault);
      if (!first) first = fault;
    }
    return removal_.evicted(first);
  }

  RemovalStep operator()(step::Delete) const {
    return removal_.deleted(remover_.provider.execute(order_.deletion, stop_));
  }

  // Takes no stop token, so that it also happens while we shut down.
  RemovalStep operator()(step::Untaint) const {
    const NodeEdit edit{{{kDeletionTaint}}, Cordon::LiftOurs, order_.node_uid};
    const Fault fault = fault_of([&] { edit_node(remover_.client, order_.node, edit, {{}, kCallLimit}); });
    if (fault) log::warn("{}", *fault);
    return removal_.unmarked();
  }

  RemovalStep operator()(const step::End& end) const { return end; }

 private:
  const Remover& remover_;
  Removal& removal_;
  const RemovalOrder& order_;
  std::stop_token stop_;
};

}  // namespace

RemovalResult Remover::run(Removal removal, const std::stop_token& stop) const {
  const Steps steps{*this, removal, stop};
  RemovalStep next = removal.first_step();
  while (!std::holds_alternative<step::End>(next)) {
    if (!may_write()) return {RemovalEnd::Aborted, "this replica no longer leads"};
    if (steps.interrupted() && !std::holds_alternative<step::Untaint>(next)) {
      if (!stop.stop_requested()) {
        next = removal.call_off("removals are paused");
      } else if (removal.order().resumed) {
        return {RemovalEnd::Aborted, "shutting down"};  // the cloud may be deleting the node, so the marks stay
      } else {
        next = removal.call_off("shutting down");
      }
    }
    next = std::visit(steps, next);
  }
  return std::get<step::End>(next).result;
}

}  // namespace stepdown
