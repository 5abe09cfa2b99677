#include "core/fit/ledger.hpp"
#include "core/fit/room_index.hpp"
#include "tests/unit/support/naive_fit.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/random_cluster.hpp"

namespace stepdown {
namespace {

// A ledger and a naive cluster, which go through the same changes.
class Twins {
 public:
  explicit Twins(std::uint64_t seed)
      : dice_(seed), objects_(random_cluster(dice_)), ledger_(objects_), naive_(objects_) {}

  void change() {
    const auto node = static_cast<NodeId>(dice_.below(ledger_.size()));
    const Symbol name = ledger_.node(node).name;
    const int roll = dice_.below(10);
    if (roll < 2) {
      marks_.emplace_back(ledger_.mark(), naive_);
    } else if (roll < 4 && !marks_.empty()) {
      marks_.erase(marks_.begin() + dice_.below(marks_.size()) + 1, marks_.end());
      ledger_.rollback(marks_.back().first);
      naive_ = marks_.back().second;
    } else if (roll < 5 || !ledger_.present(node)) {
      const NodePtr added = random_node(dice_, fmt::format("added-{}", ledger_.size()));
      ledger_.add_node(added);
      naive_.add_node(added);
    } else if (roll < 6) {
      ledger_.remove_node(node);
      naive_.remove_node(name);
    } else if (const auto pods = ledger_.pods_on(node); roll < 8 && !pods.empty()) {
      const Pod& pod = *pods[dice_.below(pods.size())];
      ledger_.lift(pod, node);
      naive_.lift(pod, name);
    } else {
      const Pod& pod = some_pod();
      ledger_.place(pod, node);
      naive_.place(pod, name);
    }
  }

  // Counts the nodes that a pod fits, and those that it does not.
  void compare(int& fits, int& failures) {
    const Pod& pod = some_pod();
    const Fitter fitter = ledger_.fitter(pod);
    const std::optional<Pin> pin = fitter.pinned();
    for (NodeId node = 0; node < ledger_.size(); ++node) {
      const Symbol& name = ledger_.node(node).name;
      CAPTURE(name);
      const bool expected = naive_.fits(pod, name);
      ++(expected ? fits : failures);
      REQUIRE(fitter.fits(node) == expected);
      REQUIRE(ledger_.present(node) == naive_.has(name));
      if (!ledger_.present(node)) continue;
      REQUIRE(fitter.why_not(node).empty() == expected);
      if (expected) REQUIRE(fitter.suits(node));
      if (expected && pin) REQUIRE(std::ranges::count(pin->nodes, node) == 1);
      if (pod.spec->priority > 0) REQUIRE(ledger_.fits_by_preempting(pod, node) == fits_by_preempting(pod, name));
    }
  }

 private:
  // Often one that has been asked about before, whose counts have had to be kept up since.
  const Pod& some_pod() {
    if (pods_.empty() || dice_.one_in(3)) return *pods_.emplace_back(random_pod(dice_, "probe"));
    return *pods_[dice_.below(pods_.size())];
  }

  [[nodiscard]] bool fits_by_preempting(const Pod& pod, const Symbol& node) const {
    NaiveCluster after = naive_;
    for (const Pod* other : naive_.pods_on(node)) {
      if (other->spec->priority < pod.spec->priority) after.lift(*other, node);
    }
    return after.pods_on(node) != naive_.pods_on(node) && after.fits(pod, node);
  }

  Dice dice_;
  Objects objects_;
  std::vector<PodPtr> pods_;
  Ledger ledger_;
  NaiveCluster naive_;
  std::vector<std::pair<Ledger::Mark, NaiveCluster>> marks_;
};

TEST_CASE("the ledger agrees with the naive filters, through changes and rollbacks") {
  int fits = 0;
  int failures = 0;
  for (const std::uint64_t seed : seeds(200)) {
    CAPTURE(seed);
    Twins twins{seed};
    for (int step = 0; step < 40; ++step) {
      CAPTURE(step);
      twins.compare(fits, failures);
      twins.change();
    }
  }
  CHECK(fits > failures / 10);
  CHECK(failures > fits / 10);
}

TEST_CASE("a node lists its own pods by name and then those placed since, whenever it is first asked") {
  for (const std::uint64_t seed : seeds(100)) {
    CAPTURE(seed);
    Dice dice{seed};
    const Objects objects = random_cluster(dice);
    const std::array<PodPtr, 2> guests{a_pod("z").in("a"), a_pod("a").in("a")};
    Ledger ledger{objects};
    for (NodeId node = 0; node < ledger.size(); ++node) {
      std::vector<const Pod*> own;
      for (const PodPtr& pod : objects.pods) {
        if (pod->node == ledger.node(node).name) own.push_back(pod.get());
      }
      std::ranges::sort(own, {}, &Pod::key);
      std::vector<const Pod*> all = own;

      const Ledger::Mark start = ledger.mark();
      for (const PodPtr& guest : guests) ledger.place(*all.emplace_back(guest.get()), node);
      if (const Ledger::Mark placed = ledger.mark(); dice.one_in(2)) {
        ledger.remove_node(node);
        ledger.rollback(placed);
      }
      REQUIRE(std::ranges::is_permutation(ledger.unsorted_pods_on(node), all));
      REQUIRE(std::ranges::equal(ledger.pods_placed_on(node), std::span{all}.last(guests.size())));
      REQUIRE(std::ranges::equal(ledger.pods_on(node), all));
      ledger.rollback(start);
      REQUIRE(std::ranges::equal(ledger.pods_on(node), own));
    }
  }
}

TEST_CASE("the room index finds what a scan would") {
  Dice dice{1};
  const auto some = [&] { return Resources{"1"_q * dice.below(5), "1Gi"_q * dice.below(5), {}, "1"_q}; };
  for (std::size_t size = 1; size < 40; ++size) {
    std::vector<Resources> free(size);
    RoomIndex index{size};
    for (int step = 0; step < 50; ++step) {
      const std::size_t changed = dice.below(size);
      index.set(changed, free[changed] = some());
      const Resources request = some();
      const std::size_t start = dice.below(size + 1);
      std::size_t first = start;
      while (first < size && !fits_in(request, free[first])) ++first;
      REQUIRE(index.find(request, start).value_or(size) == first);
    }
  }
}

}  // namespace
}  // namespace stepdown
