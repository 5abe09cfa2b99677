#include "controller/actuator.hpp"

#include "controller/node_calls.hpp"
#include "controller/remover.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

constexpr auto kTaintQueue = "taints";

}  // namespace

Actuator::Actuator(const kube::Client& client, Provider* provider, const Policy& policy,
                   std::function<bool()> may_write)
    : client_(client), provider_(provider), policy_(policy), may_write_(std::move(may_write)) {}

void Actuator::carry_out(const Plan& plan) {
  called_off_ = plan.calls_off_removals();
  for (const CloudCommand& command : plan.commands()) send(command);
  for (const RemovalOrder& order : plan.removals) remove(order);
  queues_.clear(kTaintQueue);  // this plan knows better than the last
  for (const Retaint& each : plan.retaints) retaint(each);
}

void Actuator::send(const CloudCommand& command) {
  queues_.post("group " + group_of(command).str(), [this, command](const std::stop_token& stop) {
    report(answer::Cloud{command, may_write_() ? provider_->execute(command, stop) : outcome::Outdated{}});
  });
}

void Actuator::remove(const RemovalOrder& order) {
  queues_.post("node " + order.node.str(), [this, order](const std::stop_token& stop) {
    const Remover remover{client_,
                          *provider_,
                          policy_.down.removal.cordon,
                          may_write_,
                          [this] { return called_off_.load(); },
                          [this](const Pod& pod, const Fault& fault) {
                            report(answer::Evicted{{"Pod", pod.ns.str(), pod.name, pod.uid}, fault});
                          }};
    Removal removal{order, policy_.down.removal, policy_.cluster.expendable_priority_cutoff, wall_now()};
    report(answer::Removed{order, remover.run(std::move(removal), stop)});
  });
}

void Actuator::retaint(const Retaint& retaint) {
  queues_.post(kTaintQueue, [this, retaint](const std::stop_token& stop) {
    try {
      if (may_write_()) edit_node(client_, retaint.node, {retaint.changes}, {stop});
    } catch (const std::exception& error) {
      report(answer::TaintFailed{error.what()});
    }
  });
}

void Actuator::report(Answer answer) {
  const std::scoped_lock lock{mutex_};
  answers_.push_back(std::move(answer));
}

std::vector<Answer> Actuator::take_answers() {
  const std::scoped_lock lock{mutex_};
  return std::exchange(answers_, {});
}

}  // namespace stepdown
