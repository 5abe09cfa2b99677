#include "cli/output/run_text.hpp"

#include <algorithm>

#include "cli/output/output.hpp"
#include "core/runs/closing.hpp"

namespace stepdown {
namespace {

void print_anchor(const Pod* anchor, const Ledger& ledger) {
  if (anchor == nullptr) {
    print_line("It must join its run's anchor, and there is none. If none comes, start the run again.", Colour::Yellow);
  } else if (anchor->node.empty()) {
    print_line(fmt::format("It must join its anchor {0}, which has no node yet: run `stepdown explain pod {0}`.",
                           anchor->key()),
               Colour::Yellow);
  } else if (!ledger.find(anchor->node)) {
    print_line(fmt::format("It must join its anchor {}, on {}, which no longer exists. Start the run again.",
                           anchor->key(), anchor->node),
               Colour::Red);
  } else {
    print_line(fmt::format("It must join its anchor {}, on {}.", anchor->key(), anchor->node));
  }
}

void print_followers(const std::vector<const Pod*>& followers) {
  const auto waiting = std::ranges::find_if(followers, &Pod::pending);
  std::string line =
      fmt::format("It decides where its run's other pods go, and has {} now", counted(followers.size(), "follower"));
  if (waiting != followers.end()) {
    line += fmt::format("; {} waiting, such as {}", std::ranges::count_if(followers, &Pod::pending), (*waiting)->key());
  }
  print_line(line + ".");
}

std::string_view phrase_of(BookingBasis basis) {
  switch (basis) {
    case BookingBasis::Annotation: return "by its annotations";
    case BookingBasis::Spec: return "by its pipeline";
    case BookingBasis::Profile: return "by other runs of its kind";
    case BookingBasis::Default: break;
  }
  return "on a guess, since nothing is known of its kind yet";
}

}  // namespace

Anchors::Anchors(const All<Pod>& pods) {
  for (const PodPtr& pod : pods) {
    const Role role = pod->work->role;
    if (pod->finished() || (role != Role::Anchor && role != Role::Follower)) continue;
    Tied& tied = by_anchor_[{pod->ns, pod->ties.anchor}];
    if (role == Role::Anchor) {
      tied.anchor = pod.get();
    } else {
      tied.followers.push_back(pod.get());
    }
  }
}

const Pod* Anchors::anchor_of(const Pod& pod) const {
  const auto tied = by_anchor_.find({pod.ns, pod.ties.anchor});
  return pod.work->role == Role::Follower && tied != by_anchor_.end() ? tied->second.anchor : nullptr;
}

std::vector<const Pod*> Anchors::followers_of(const Pod& pod) const {
  const auto tied = by_anchor_.find({pod.ns, pod.ties.anchor});
  if (pod.work->role != Role::Anchor || tied == by_anchor_.end()) return {};
  std::vector<const Pod*> followers = tied->second.followers;
  std::ranges::sort(followers, {}, &Pod::name);
  return followers;
}

void print_run(const Pod& pod, const Anchors& anchors, const Ledger& ledger) {
  const Work& work = *pod.work;
  if (work.role == Role::None) return;
  std::string line = fmt::format("Its engine is {}, its role {}", name_of(work.engine), name_of(work.role));
  if (!work.job.empty()) line += fmt::format(", its job {}", work.job);
  if (!pod.ties.run.empty()) line += fmt::format(", its run {}", pod.ties.run);
  print_line(line + ".");
  if (pod.finished()) return;
  if (work.role == Role::Follower) print_anchor(anchors.anchor_of(pod), ledger);
  if (work.role == Role::Anchor) print_followers(anchors.followers_of(pod));
}

void print_booking(const Booking& booking) {
  print_line(fmt::format("Its followers are booked {}, {}.",
                         booking.amount == Resources{} ? "nothing" : describe(booking.amount),
                         phrase_of(booking.basis)));
  if (!booking.fault.empty()) print_line(fmt::format("Left out of that: {}.", booking.fault), Colour::Yellow);
}

std::vector<NodeId> closed_to(const Pod& pod, const PodFit& fit, const Ledger& ledger) {
  std::vector<NodeId> closed;
  if (!pod.pending()) return closed;
  std::ranges::copy_if(fit.fits, std::back_inserter(closed), [&](NodeId id) {
    const Node& node = ledger.node(id);
    return node.closed && !is_let_into(pod, node.name);
  });
  return closed;
}

}  // namespace stepdown
