#include "controller/providers/simulated/simulated.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "controller/providers/simulated/manifest.hpp"
#include "core/model/error.hpp"
#include "io/codec/decode.hpp"
#include "io/kube/cache.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown::simulated {
namespace {

const Symbol kCluster = "simulated";
constexpr Duration kTick = 50ms;
constexpr Duration kRetryPause = 1s;

std::string random_suffix() {
  constexpr std::string_view kLetters = "bcdfghjklmnpqrstvwxz2456789";  // as Kubernetes': they spell no words
  std::random_device random;
  std::string suffix;
  while (suffix.size() < 5) suffix += kLetters[random() % kLetters.size()];
  return suffix;
}

// An instance that is not yet a Node in our cache.
struct Launch {
  Symbol group;
  std::optional<Steady::time_point> due;  // absent: it will never register
  std::optional<ProviderFault> failure;
  bool registered = false;
};

std::vector<Group> groups_of(const GroupFlags& flags) {
  if (!flags.auto_discovery.empty())
    throw Error("--node-group-auto-discovery does not apply to the simulated provider");
  return read_groups(flags.cloud_config, flags.nodes);
}

// `deleted` names the nodes that are gone, though `nodes` still has them.
NodeGroup node_group_of(const Group& group, const All<Node>& nodes, const std::map<std::string, Launch>& launches,
                        const std::set<std::string>& deleted) {
  std::map<std::string, Instance> instances;
  for (const NodePtr& node : nodes) {
    if (node->labels.get(kGroupLabel) != group.name) continue;
    const bool going = node->terminating || deleted.contains(node->name.str());
    instances[node->name.str()] = {.id = node->name.str(),
                                   .provider_id = node->provider_id,
                                   .node = node->name,
                                   .state = going ? InstanceState::Deleting : InstanceState::Running,
                                   .registration = Registration::Done};
  }
  for (const auto& [name, launch] : launches) {
    if (launch.group != group.name) continue;
    instances.try_emplace(name,
                          Instance{name, {}, name, InstanceState::Creating, launch.failure, Registration::NotYet});
  }
  NodeGroup state{.id = group.name,
                  .min = group.min,
                  .max = group.max,
                  .template_node = group.template_node,
                  .cluster = kCluster,
                  .describes_taints = true};
  for (auto& [name, instance] : instances) state.instances.push_back(std::move(instance));
  state.target = count_live(state.instances);
  return state;
}

CloudView view_of_nodes(const GroupFlags& flags, const All<Node>& nodes) {
  CloudView view{.as_of = steady_now(), .cluster = kCluster};
  for (const Group& group : groups_of(flags)) view.groups.push_back(node_group_of(group, nodes, {}, {}));
  return view;
}

// The Nodes are the only record, so a restart forgets the instances that were still booting.
class Simulated final : public Provider {
 public:
  Simulated(std::vector<Group> groups, const ProviderSettings& settings)
      : client_(settings.cluster),
        may_write_(settings.may_write),
        groups_(std::move(groups)),
        nodes_(client_, kube::resources::kNodes.with_labels(kGroupLabel.str()), decode_node),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  [[nodiscard]] std::shared_ptr<const CloudView> view() const override {
    if (!nodes_.synced()) return nullptr;
    CloudView view{.as_of = steady_now() - nodes_.staleness(), .cluster = kCluster};
    const std::scoped_lock lock{mutex_};
    for (const Group& group : groups_) view.groups.push_back(state_of(group));
    return std::make_shared<const CloudView>(std::move(view));
  }

  void take_over(std::stop_token stop) override {
    if (!nodes_.wait_until_synced(stop, 10s)) throw Error("the simulated nodes have not been listed yet");
    const std::scoped_lock lock{mutex_};
    for (Group& group : groups_) launch(group, group.min - state_of(group).target);
  }

  [[nodiscard]] Outcome execute(const CloudCommand& command, std::stop_token stop) override {
    const auto* growth = std::get_if<Resize>(&command);
    const auto* deletion = std::get_if<DeleteInstance>(&command);
    if (growth == nullptr && deletion == nullptr) return unsupported_command();
    const auto group = std::ranges::find(groups_, group_of(command), &Group::name);
    if (group == groups_.end()) return outcome::Outdated{};

    const outcome::Unknown silence{{"SimulatedTimeout", "no reply came, as configured"}};
    const Behaviour behaviour = next_in(growth != nullptr ? group->on_resize : group->on_delete);
    if (behaviour == Behaviour::Fail) return outcome::Failed{{"SimulatedFailure", "the call failed, as configured"}};
    if (behaviour == Behaviour::Hang) {
      sleep_for(stop, group->hang_time);
      return silence;
    }
    const Outcome result = growth != nullptr ? resize(*group, *growth) : remove(*deletion, stop);
    return behaviour == Behaviour::LoseReply ? silence : result;
  }

 private:
  Behaviour next_in(Script& script) {
    const std::scoped_lock lock{mutex_};
    return script.next();
  }

  [[nodiscard]] NodeGroup state_of(const Group& group) const {
    return node_group_of(group, nodes_.all(), launches_, deleted_);
  }

  void launch(Group& group, int count) {
    for (const std::size_t wanted = launches_.size() + std::max(count, 0); launches_.size() < wanted;) {
      const std::string name = fmt::format("{}-{}", group.name, random_suffix());
      if (nodes_.find(name) || launches_.contains(name)) continue;
      Launch& launch = launches_[name] = {group.name};
      const Behaviour behaviour = group.on_launch.next();
      if (behaviour == Behaviour::Succeed) launch.due = Steady::now() + group.boot_time;
      if (behaviour == Behaviour::Fail) launch.failure = {"SimulatedFailure", "the launch failed, as configured"};
    }
  }

  Outcome resize(Group& group, const Resize& order) {
    const std::scoped_lock lock{mutex_};
    if (state_of(group).target != order.from || order.to > group.max) return outcome::Outdated{};
    if (order.to < order.from) return outcome::Outdated{};  // every place in the target has an instance
    launch(group, order.to - order.from);
    return outcome::Done{};
  }

  // The caller took it for an instance without a Node.
  [[nodiscard]] bool has_just_registered(const std::string& instance) const {
    const std::scoped_lock lock{mutex_};
    const auto found = launches_.find(instance);
    return found != launches_.end() && found->second.registered;
  }

  Outcome remove(const DeleteInstance& order, const std::stop_token& stop) {
    const std::scoped_lock one_write{write_mutex_};
    if (!may_write_()) return outcome::Failed{{"Interrupted", "this controller has stopped acting"}};
    if (has_just_registered(order.instance)) return outcome::Outdated{};
    const kube::Reply reply = client_.remove(kube::resources::kNodes.path(order.instance), {}, {stop});
    if (!reply.ok() && reply.status != 404) {
      const ProviderFault fault{"ApiError", reply.message()};
      return reply.outcome_unknown() ? Outcome{outcome::Unknown{fault}} : outcome::Failed{fault};
    }
    const std::scoped_lock lock{mutex_};
    launches_.erase(order.instance);
    deleted_.insert(order.instance);
    return outcome::Done{};
  }

  void run(const std::stop_token& stop) {
    while (sleep_for(stop, kTick)) {
      while (!stop.stop_requested() && register_next(stop)) continue;
      const std::scoped_lock lock{mutex_};
      std::erase_if(deleted_, [&](const std::string& name) { return !nodes_.find(name); });
      std::erase_if(launches_, [&](const auto& entry) { return nodes_.find(entry.first) != nullptr; });
    }
  }

  // Creates the Node of one instance that has booted, if there is one.
  bool register_next(const std::stop_token& stop) {
    const std::scoped_lock one_write{write_mutex_};
    std::unique_lock lock{mutex_};
    const auto next = std::ranges::find_if(
        launches_, [now = Steady::now()](const auto& entry) { return entry.second.due && *entry.second.due <= now; });
    if (next == launches_.end()) return false;
    auto& [name, launch] = *next;  // stays valid: others erase only while holding write_mutex_
    lock.unlock();
    if (!may_write_()) {  // the new leader knows nothing of it
      lock.lock();
      launches_.erase(next);
      return true;
    }
    const std::string manifest =
        node_manifest(*std::ranges::find(groups_, launch.group, &Group::name), name, wall_now());
    const kube::Reply reply = client_.post(kube::resources::kNodes.path(), manifest, {stop});
    lock.lock();
    launch.due = Steady::now() + kRetryPause;  // as a kubelet does, it keeps trying until its Node is seen
    launch.registered = launch.registered || reply.ok();
    if (reply.status == 400 || reply.status == 403 || reply.status == 422) {
      log::warn("cannot create the simulated node {}: {}", name, reply.message());
      launch = {launch.group, std::nullopt, ProviderFault{"NodeRefused", reply.message()}};
    }
    return reply.ok();
  }

  const kube::Client& client_;
  const std::function<bool()> may_write_;
  std::mutex write_mutex_;    // keeps a Node from being created just after its instance was deleted
  mutable std::mutex mutex_;  // for the groups' scripts, launches_ and deleted_
  std::vector<Group> groups_;
  std::map<std::string, Launch> launches_;
  std::set<std::string> deleted_;  // but still in the cache
  kube::Cache<Node> nodes_;
  std::jthread thread_;
};

}  // namespace

ProviderKind provider_kind() {
  const auto make = [](const ProviderSettings& settings) {
    return std::make_unique<Simulated>(groups_of(settings), settings);
  };
  return {.name = "simulated", .make = make, .offline_view = view_of_nodes};
}

}  // namespace stepdown::simulated
