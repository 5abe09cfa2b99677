#include "core/scaledown/relocator.hpp"

#include "tests/unit/support/print.hpp"
#include "tests/unit/support/random_cluster.hpp"

namespace stepdown {
namespace {

// For each node in turn, the pod that kept it or nothing; and then where the pods are.
std::string evacuate_each_node(const Objects& objects, const BuildPlacing* placing) {
  Ledger ledger{objects};
  std::vector<NodeId> nodes(ledger.size());
  std::iota(nodes.begin(), nodes.end(), NodeId{});
  const Hints hints;
  Relocator relocator{ledger, nodes, hints};
  std::string outcome;
  for (const NodeId node : nodes) {
    std::vector<const Pod*> own;
    std::ranges::copy_if(ledger.pods_on(node), std::back_inserter(own),
                         [&](const Pod* pod) { return pod->node == ledger.node(node).name && !pod->traits->daemon; });
    if (const Pod* unplaced = relocator.evacuate(node, own, placing)) outcome += unplaced->key() + " is unplaced\n";
  }
  for (const NodeId node : nodes) {
    for (const Pod* pod : ledger.pods_on(node)) outcome += fmt::format("{} on {}\n", pod->key(), node);
  }
  return outcome;
}

TEST_CASE("giving up early on a node whose largest pod has no room changes no outcome") {
  // Where pods might be excused, each is tried. This excuses none.
  const BuildPlacing tries_each{[](const Pod& pod) { return &pod; }, [](const Pod&) { return false; }};
  int with_unplaced = 0;
  for (const std::uint64_t seed : seeds(300)) {
    CAPTURE(seed);
    Dice dice{seed};
    const Objects objects = random_cluster(dice);
    const std::string outcome = evacuate_each_node(objects, nullptr);
    REQUIRE(outcome == evacuate_each_node(objects, &tries_each));
    with_unplaced += outcome.find("unplaced") != std::string::npos ? 1 : 0;
  }
  CHECK(with_unplaced > 100);
}

TEST_CASE("a pod goes to the first destination that it fits, whether or not it is pinned") {
  int pinned_and_placed = 0;
  for (const std::uint64_t seed : seeds(300)) {
    CAPTURE(seed);
    Dice dice{seed};
    const Objects objects = random_cluster(dice);
    std::vector<PodPtr> pods;
    Ledger ledger{objects};
    std::vector<NodeId> destinations;
    for (auto node = static_cast<NodeId>(ledger.size()); node-- > 0;) {
      if (!dice.one_in(5)) destinations.push_back(node);
    }
    const Hints hints;
    Relocator relocator{ledger, destinations, hints};
    for (int number = 0; number < 10; ++number) {
      PodBuilder made = random_pod(dice, "probe");
      if (dice.one_in(3)) made.node_affinity("kubernetes.io/hostname in (n0,n1,n2)");
      const Pod& pod = *pods.emplace_back(made);
      const auto first = std::ranges::find_if(destinations, [&](NodeId node) { return ledger.fitter(pod).fits(node); });
      const bool pinned = ledger.fitter(pod).pinned().has_value();
      REQUIRE(relocator.charge(pod) == (first != destinations.end()));
      if (first == destinations.end()) continue;
      REQUIRE(std::ranges::count(ledger.pods_on(*first), &pod) == 1);
      pinned_and_placed += pinned ? 1 : 0;
    }
  }
  CHECK(pinned_and_placed > 100);
}

}  // namespace
}  // namespace stepdown
