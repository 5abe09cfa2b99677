#include "tests/simulation/wait_audit.hpp"

#include "simulation/manifests.hpp"
#include "tests/simulation/run_audit.hpp"

namespace stepdown::simulation {
namespace {

constexpr Duration kTick = 1min;

}  // namespace

bool could_grow(const NodeGroup& group, const TestWorld& world, const FaultyCloud& cloud) {
  if (!world.quirks_of(group.id).missing_cpu.is_zero()) return false;
  return group.target < group.max && cloud.is_discovered(group.id) && !world.quirks_of(group.id).of_another_cluster &&
         (world.scenario.cloud_names_clusters || group.target < 3);
}

WaitAudit::WaitAudit(TestWorld& world, const AuditedKubernetes& kubernetes, const FaultyCloud& cloud)
    : world_(world), kubernetes_(kubernetes), cloud_(cloud) {
  if (world.scenario.settles) tick();
}

void WaitAudit::tick() {
  world_.clock.after(kTick, [this] { tick(); });
  note_overdue_nodes();
  auto before = std::exchange(waiting_, {});
  for (const auto& [name, record] : kubernetes_.records()) {
    if (record.owner.purpose == Purpose::Service ||
        (!record.chosen.empty() && !kubernetes_.pods().find(name)->never_started))
      continue;
    const PodPtr anchor = kubernetes_.pods().find(record.owner.follows);
    if (anchor && anchor->node.empty()) continue;  // that is the anchor's wait
    judge(*kubernetes_.pods().find(name), waiting_[name] = std::move(before[name]));
  }
}

// A machine whose Node has another provider ID counts as one that never came, since nobody can tell the two apart.
void WaitAudit::note_overdue_nodes() {
  const Time now = world_.clock.now();
  for (const NodeGroup& group : cloud_.groups()) {
    const auto is_its_node = [&](const auto& entry) {
      return std::ranges::count(group.instances, entry.second->provider_id, &Instance::provider_id) > 0;
    };
    Time& whole = last_whole_.try_emplace(group.id, now).first->second;
    if (std::ranges::count_if(kubernetes_.nodes().all(), is_its_node) >= group.target) whole = now;
    if (now - whole >= world_.scenario.policy.cluster.provision_time) last_overdue_ = now;
  }
}

void WaitAudit::judge(const Pod& pod, Waiting& waiting) {
  const std::optional<Excuse> excuse = pod.never_started ? excuse_on_sick_node(pod) : excuse_for(pod);
  (excuse ? waiting.excused[*excuse] : waiting.unexcused) += kTick;
  if (waiting.unexcused == kBound + kTick && !excuse) {
    world_.promise_broken(fmt::format("{} waited for over {} with no excuse", pod.name, format_duration(kBound)));
  }
  if (!waiting.judged && world_.clock.now() - pod.created > kBound + kTick && !waiting.excused.empty()) {
    waiting.judged = true;
    world_.excuse(std::ranges::max_element(waiting.excused, {}, [](const auto& each) { return each.second; })->first);
  }
}

// Beside all that the runs there could ever request.
bool WaitAudit::has_room_somewhere(const Pod& pod) const {
  const auto& records = kubernetes_.records();
  std::map<Symbol, Resources> taken;
  for (const auto& [name, record] : records) {
    const PodPtr other = kubernetes_.pods().find(name);
    // Room gathers for a run that has waited long, and older pods go first.
    if (record.chosen.empty() && record.owner.follows.empty() && other->created < pod.created) return false;
    taken[record.chosen] += other->spec->request + record.owner.peak;
  }
  const Resources wanted = pod.spec->request + records.at(pod.name.str()).owner.peak;
  return std::ranges::any_of(kubernetes_.nodes().all(), [&](const auto& entry) {
    const Node& node = *entry.second;
    return node.ready && !node.cordoned && std::ranges::count(node.taints, Effect::NoSchedule, &Taint::effect) == 0 &&
           fits_in(wanted, node.allocatable - taken[node.name]);
  });
}

std::optional<Excuse> WaitAudit::excuse_on_sick_node(const Pod& pod) const {
  const Time now = world_.clock.now();
  const TestScenario& scenario = world_.scenario;
  if (pod.traits->controller->kind.empty()) return Excuse::NeverEvicted;
  const Duration lag = 3 * scenario.faults.lags.watch_lag + 2 * scenario.policy.scan_interval;
  if (now - world_.last_acting_pass > 2 * scenario.policy.scan_interval || now - pod.running_since() < lag ||
      now < world_.clock_wrong_until)
    return Excuse::ControllerAway;
  const NodePtr node = kubernetes_.nodes().find(pod.node.str());
  const auto owns_it = [&](const NodeGroup& group) {
    return cloud_.is_discovered(group.id) &&
           std::ranges::count(group.instances, node->provider_id, &Instance::provider_id) > 0;
  };
  if (!node || !node->ready || std::ranges::none_of(cloud_.groups(), owns_it)) return Excuse::CloudOrNodeFault;
  std::set<Symbol> working;
  for (const auto& [name, other] : kubernetes_.records()) {
    const bool shows = other.started_at > pod.running_since() && now - other.started_at > lag;
    if (shows && kubernetes_.pods().find(name)->traits->controller == pod.traits->controller)
      working.insert(other.chosen);
  }
  const bool is_evident = working.size() >= kubernetes_.sick_nodes().size() && world_.nodes_made_sick <= 2;
  return is_evident ? std::nullopt : std::optional{Excuse::SicknessNotEvident};
}

std::optional<Excuse> WaitAudit::excuse_for(const Pod& pod) const {
  const Time now = world_.clock.now();
  const TestScenario& scenario = world_.scenario;
  const ClusterPolicy& policy = scenario.policy.cluster;
  const PodRecord& record = kubernetes_.records().at(pod.name.str());
  if (!record.owner.follows.empty()) {
    const PodPtr anchor = kubernetes_.pods().find(record.owner.follows);
    const auto is_task = [&](const PodPtr& other) {
      return kubernetes_.records().at(other->name.str()).owner.purpose == Purpose::Task;
    };
    if (anchor && std::ranges::any_of(kubernetes_.pods_on(anchor->node), is_task)) return Excuse::BehindItsNodesBuilds;
    if (const auto excuse = excuse_for_no_room(pod, kubernetes_, world_)) return excuse;
  }
  // Each step of a purchase may be seen late.
  const Duration lag = 3 * (scenario.faults.lags.watch_lag + scenario.faults.lags.view_lag);
  if (now - world_.last_leading_pass > 2 * scenario.policy.scan_interval || now - pod.created < lag)
    return Excuse::ControllerAway;
  if (has_room_somewhere(pod)) return std::nullopt;
  if (now < world_.faulty_until + policy.provision_time + policy.max_backoff) return Excuse::CloudOrNodeFault;
  const auto is_unready = [](const NodePtr& node) { return !node->ready; };
  if (std::ranges::count_if(kubernetes_.nodes().list(), is_unready) > policy.ok_unready_count)
    return Excuse::CloudOrNodeFault;
  if (now < last_overdue_ + policy.max_backoff) return Excuse::NodeNeverCame;
  const auto boots_slowly = [&](const NodeGroup& group) {
    const GroupQuirks& quirks = world_.quirks_of(group.id);
    return std::max(quirks.boot_taint_time, quirks.device_delay) > kTick;
  };
  if (now < world_.clock_wrong_until + policy.backoff_reset && std::ranges::any_of(cloud_.groups(), boots_slowly))
    return Excuse::BootMisjudged;
  const auto would_help = [&](const NodeGroup& group) {
    return could_grow(group, world_, cloud_) &&
           fits_in(pod.spec->request + record.owner.peak, cloud_.spec_of(group.id).node.allocatable);
  };
  return std::ranges::any_of(cloud_.groups(), would_help) ? std::nullopt : std::optional{Excuse::PoolFull};
}

}  // namespace stepdown::simulation
