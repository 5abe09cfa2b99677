#include "tests/unit/support/random_cluster.hpp"

#include <cstdlib>
#include <numeric>

#include "tests/unit/support/naive_fit.hpp"

namespace stepdown {
namespace {

constexpr int kClaims = 5;

Symbol random_topology(Dice& dice) { return dice.pick({"kubernetes.io/hostname", "zone", "zone", "rack"}); }

std::optional<Selector> random_selector(Dice& dice) {
  if (dice.one_in(20)) return std::nullopt;
  return Selector::parse(dice.pick({"app=a", "app=b", "app=c", "app in (a,b,a)", "app notin (a)", "tier", "!tier",
                                    "app=a,tier=x", "tier=y,app in (b,c)", ""}));
}

PodAffinityTerm random_term(Dice& dice, const Symbol& own_ns) {
  PodAffinityTerm term{random_topology(dice), random_selector(dice), {own_ns}};
  if (dice.one_in(4)) term.namespaces = {"default", "other"};
  if (dice.one_in(4)) {
    term.namespace_selector = Selector::parse(dice.pick({"", "team=ci", "!team"}));
    if (dice.one_in(2)) term.namespaces.clear();
  }
  return term;
}

void add_node_rules(Dice& dice, PodBuilder& pod) {
  if (dice.one_in(8)) pod.selects("zone", dice.pick({"a", "b"}));
  if (dice.one_in(30)) pod.selects(kHostnameLabel, dice.pick({"n0", "n1"}));
  while (dice.one_in(7)) {
    pod.node_affinity(dice.pick({"zone in (a,c)", "zone notin (a)", "rack", "!rack", "rack>1", "rack<3,zone=b"}));
  }
  if (dice.one_in(30)) {
    const Requirement name{"metadata.name", dice.pick({Operator::In, Operator::NotIn}), {"n2"}};
    pod.with([&](NodeRules& rules) { rules.affinity = NodeAffinity{{.fields = {{name}}}}; });
  }
  if (dice.one_in(3)) pod.tolerates(dice.pick({"", "dedicated", "spot"}));
}

void add_peer_rules(Dice& dice, PodSpec& spec, const Symbol& ns) {
  while (dice.one_in(8)) spec.affinity.push_back(random_term(dice, ns));
  while (dice.one_in(10)) spec.anti_affinity.push_back(random_term(dice, ns));
  while (dice.one_in(5)) {
    spec.spread.push_back({.topology_key = random_topology(dice),
                           .selector = random_selector(dice),
                           .max_skew = dice.pick({1, 1, 2}),
                           .min_domains = dice.pick({1, 1, 3}),
                           .honors_node_affinity = !dice.one_in(3),
                           .honors_taints = dice.one_in(3)});
  }
}

void add_storage(Dice& dice, Objects& objects) {
  const auto somewhere = [&] {
    const char* selector = dice.pick({"zone=a", "zone in (b,c)", "kubernetes.io/hostname=n1"});
    return dice.one_in(3) ? std::nullopt : std::optional{NodeAffinity{{Selector::parse(selector)}}};
  };
  add(objects, StorageClass{"late", "disks", true, somewhere()});
  add(objects, StorageClass{"early", "disks"});
  for (int i = 0; i < kClaims; ++i) {
    Claim claim{.ns = "default",
                .name = fmt::format("claim-{}", i),
                .shape = {.storage_class = dice.pick({"late", "late", "early"}),
                          .access_modes = {dice.pick({"ReadWriteOnce", "ReadWriteOncePod"})}}};
    if (!dice.one_in(3)) {
      claim.volume = fmt::format("volume-{}", i);
      claim.state = Claim::State::Bound;
      add(objects, Volume{.name = claim.volume,
                          .affinity = somewhere(),
                          .disk = Disk{"disks", claim.volume},
                          .claim_ns = claim.ns,
                          .claim_name = claim.name});
    }
    add(objects, std::move(claim));
  }
}

// Replicas of one workload, or builds.
void add_pods(Dice& dice, const std::string& name, Objects& objects, NaiveCluster& cluster) {
  PodBuilder model = random_pod(dice, name);
  if (dice.one_in(5)) model.with([](PodTraits& traits) { traits.runs_to_completion = true; });
  for (int replica = dice.below(4); replica >= 0; --replica) {
    PodBuilder pod = model;
    pod.with([&](Pod& each) { each.name = each.uid = fmt::format("{}-{}", name, replica); });
    const std::size_t first = dice.below(objects.nodes.size());
    Symbol home;
    for (std::size_t i = 0; i < objects.nodes.size() && home.empty(); ++i) {
      const Symbol& node = objects.nodes[(first + i) % objects.nodes.size()]->name;
      if (cluster.fits(*PodPtr{pod}, node)) home = node;
    }
    if (!home.empty()) pod.on(home);
    if (dice.one_in(20)) pod.with([](Pod& each) { each.deletion_deadline = kNow + 10s; });
    add(objects, pod);
    if (!home.empty()) cluster.place(*objects.pods.back(), home);
  }
}

}  // namespace

NodeBuilder random_node(Dice& dice, const Symbol& name) {
  NodeBuilder node = a_node(name);
  node.cpu(dice.pick({"2", "4", "8"}));
  node.memory(dice.pick({"4Gi", "16Gi"}));
  node.has(kPods, dice.pick({"4", "110", "110"}));
  if (!dice.one_in(8)) node.label("zone", dice.pick({"a", "b", "c"}));
  if (!dice.one_in(3)) node.label("rack", dice.pick({"1", "2", "3", ""}));
  if (dice.one_in(4)) node.has("example.com/widget", "2");
  if (dice.one_in(5)) node.taint(dice.pick({"dedicated=ci:NoSchedule", "spot:NoExecute", "spot:PreferNoSchedule"}));
  if (dice.one_in(15)) node.cordoned();
  return node;
}

PodBuilder random_pod(Dice& dice, const std::string& name) {
  const Symbol ns = dice.pick({"default", "default", "other"});
  PodBuilder pod = a_pod(name).in(ns).owner("ReplicaSet", name);
  pod.cpu(dice.pick({"0", "100m", "250m", "500m", "1", "2"}));
  pod.memory(dice.pick({"0", "256Mi", "1Gi", "3Gi"}));
  pod.priority(dice.pick({0, 0, 10}));
  if (dice.one_in(15)) pod.asks("example.com/widget", "1");
  if (!dice.one_in(8)) pod.label("app", dice.pick({"a", "b", "c"}));
  if (dice.one_in(2)) pod.label("tier", dice.pick({"x", "y"}));
  if (dice.one_in(8)) pod.host_port(80, dice.pick({"", "10.0.0.1", "10.0.0.2"}));
  while (dice.one_in(7)) pod.claim(fmt::format("claim-{}", dice.below(kClaims)));
  add_node_rules(dice, pod);
  pod.with([&](PodSpec& spec) { add_peer_rules(dice, spec, ns); });
  return pod;
}

Objects random_cluster(Dice& dice) {
  Objects objects = objects_of(Namespace{"default", {{"team", "ci"}}}, Namespace{"other"});
  add_storage(dice, objects);
  const int nodes = 3 + dice.below(8);
  for (int i = 0; i < nodes; ++i) {
    const Symbol name = fmt::format("n{}", i);
    add(objects, random_node(dice, name));
    if (dice.one_in(2)) add(objects, CsiNode{name, {{"disks", 1 + dice.below(2)}}});
    if (dice.one_in(2)) add(objects, a_daemon(fmt::format("agent-{}", i)).cpu("100m").on(name));
  }
  NaiveCluster cluster{objects};
  for (int workload = 1 + dice.below(nodes + 3); workload > 0; --workload) {
    add_pods(dice, fmt::format("w{}", workload), objects, cluster);
  }
  for (const char* app : {"a", "b"}) {
    if (dice.one_in(2))
      add(objects, DisruptionBudget{"default", app, Selector::equal_to({{"app", app}}), dice.below(3)});
  }
  return objects;
}

std::vector<std::uint64_t> seeds(int usual) {
  const char* wanted = std::getenv("SEEDS");
  std::vector<std::uint64_t> all(wanted != nullptr ? std::stoi(wanted) : usual);
  std::iota(all.begin(), all.end(), 1);
  return all;
}

}  // namespace stepdown
