#include "core/runs/placer.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include "core/demand/hypothetical_pods.hpp"
#include "core/fit/schedulers.hpp"
#include "core/fit/storage.hpp"
#include "core/runs/beside_neighbour.hpp"
#include "core/runs/bookings.hpp"
#include "core/runs/carrying_out.hpp"
#include "core/runs/node_choice.hpp"
#include "core/runs/quota_books.hpp"

namespace stepdown {
namespace {

// Tekton saves a run's resolved spec just after it has made the assistant.
constexpr Duration kTimeForSpec = 5s;
// An anchor that the scheduler still refuses after this long has a reason that we cannot see.
constexpr Duration kTimeForScheduler = 1min;
constexpr std::size_t kUnchangedRunsInPass = 5000;
// That of the built-in class system-cluster-critical.
constexpr std::int32_t kCriticalPriority = 2'000'000'000;

// The order of the scheduler's own queue. But a pod that no taint of ours keeps out takes any room as it comes free.
bool goes_first(const Pod* a, const Pod* b) {
  const auto jumps = [](const Pod* pod) { return !pod->has_run_gate && tolerates_closed_nodes(*pod); };
  return std::forward_as_tuple(jumps(b), b->spec->priority, a->created, a->ns, a->name) <
         std::forward_as_tuple(jumps(a), a->spec->priority, b->created, b->ns, b->name);
}

class RunPlacer {
 public:
  RunPlacer(const Objects& objects, Ledger& ledger, Bookings& bookings, NodeSizes& sizes, RunsMemory& memory,
            const RunsPolicy& policy, RunsPlan& plan, Time now)
      : objects_(objects),
        ledger_(ledger),
        bookings_(bookings),
        memory_(memory),
        policy_(policy),
        plan_(plan),
        now_(now),
        books_(ledger, plan.hypothetical, sizes, memory, policy, now),
        quotas_(objects),
        closer_(objects, ledger, memory, policy, plan, now),
        usher_(ledger, memory, policy, plan, now),
        chooser_(ledger, books_, sizes, closer_, policy) {}

  void place(std::span<const Run> runs, std::span<const Pod* const> pending) {
    for (const Run& run : runs) note_pods_of(run);
    std::vector<const Pod*> queue;
    for (const Pod* pod : pending) {
      if (!plan_.following.contains(pod) && !charge_if_on_its_way(*pod)) queue.push_back(pod);
    }
    book_started(runs);
    std::ranges::sort(queue, goes_first);
    for (const Pod* pod : queue) {
      const Run* const* run = find_in(unplaced_runs_, pod);
      if (pod->scheduling == Scheduling::Gated) continue;
      if (run != nullptr && is_placed_as_a_run(**run)) {
        place_run(**run);
      } else {
        place_pod(*pod);
      }
    }
    const PlacementCalls calls{objects_, ledger_, books_, closer_, usher_, memory_, policy_, plan_, now_};
    policy_.holds ? calls.carry_out(placed_) : calls.release_all(pending);
    order_placeholders(ledger_, memory_, policy_, plan_, now_);
    // Scale-up charges these itself, and notices if the scheduler goes on refusing one.
    for (const Placements::OfPod& each : placed_.plain_pods) ledger_.lift(*each.pod, each.node);
  }

 private:
  void note_pods_of(const Run& run) {
    if (run.anchor->node.empty()) {
      unplaced_runs_.emplace(run.anchor, &run);
      plan_.bookings.emplace(run.anchor, run.booking());
    }
    for (const Pod* follower : run.followers) {
      if (follower->pending()) plan_.following.emplace(follower, run.anchor);
    }
  }

  // The scheduler keeps a pod unbound while its volume is made, and then binds it without filtering again.
  [[nodiscard]] std::optional<NodeId> node_of_new_volume(const Pod& pod) const {
    for (const ClaimRef& reference : pod.spec->claims) {
      const Claim* claim = ledger_.storage().claim(pod.ns, reference.name);
      if (claim != nullptr && claim->state == Claim::State::Pending && !claim->selected_node.empty())
        return ledger_.find(claim->selected_node);
    }
    return std::nullopt;
  }

  // Such a pod gets there whatever we book, so it is charged before any booking is.
  bool charge_if_on_its_way(const Pod& pod) {
    const Run* const* run = find_in(unplaced_runs_, &pod);
    std::optional<NodeId> node = pod.has_run_gate ? std::nullopt : node_of_new_volume(pod);
    // The scheduler's last word stays on the pod until it is bound, and so does a claim's node after a refusal.
    if (node && pod.scheduling != Scheduling::Untried && !ledger_.fitter(pod).fits(*node)) node.reset();
    if (!node && run == nullptr) node = ledger_.find(pod.nominated_node);
    if (!node) {
      node = usher_.destination(pod);
      if (!node || !ledger_.fitter(pod).fits(*node) || (run != nullptr && is_refused_by_scheduler(**run))) return false;
    }
    if (!ledger_.present(*node)) return false;
    ledger_.place(pod, *node);
    if (run == nullptr) {
      placed_.plain_pods.push_back({&pod, *node});
    } else {
      on_their_way_.emplace(*run, *node);
      hold(**run, waiting::Placing{fmt::format("it has been let into {}", ledger_.node(*node).name)});
    }
    return true;
  }

  [[nodiscard]] bool is_refused_by_scheduler(const Run& run) const {
    const Pod& anchor = *run.anchor;
    const auto node = anchor.scheduling == Scheduling::Unschedulable ? usher_.destination(anchor) : std::nullopt;
    return node && now_ - usher_.sent_at(anchor).value_or(run.memory->first_seen) > kTimeForScheduler;
  }

  // Books for the runs whose anchors have a node, or are on their way to one.
  void book_started(std::span<const Run> runs) {
    std::vector<std::pair<const Run*, NodeId>> started;
    started.reserve(runs.size());
    for (const Run& run : runs) {
      const NodeId* awaited = run.anchor->node.empty() ? find_in(on_their_way_, &run) : nullptr;
      const std::optional<NodeId> node = awaited != nullptr ? *awaited : ledger_.find(run.anchor->node);
      if (node && ledger_.present(*node)) {
        started.emplace_back(&run, *node);
        charge_followers(run, *node);
      } else if (!run.anchor->node.empty()) {
        for (const Pod* follower : run.followers) {
          plan_.following.erase(follower);
          if (follower->has_run_gate) placed_.bare_lifts.push_back(follower);
        }
      }
    }
    for (std::size_t at = 0; at < started.size(); ++at) {
      if (at + kRunsAhead < started.size()) started[at + kRunsAhead].first->prefetch();
      const auto [run, node] = started[at];
      books_.book(*run, node, followers_on(node, *run));
      if (!books_.is_idle(*run)) quotas_.charge(*run);
      const Symbol& chosen = run->memory->chosen_node;
      if (!run->anchor->node.empty() && !run->anchor->let_in_to.empty() && !chosen.empty() &&
          chosen != run->anchor->node) {
        plan_.tell(
            *run, RunNotice::Kind::Missed,
            fmt::format("room was kept for its run on {}, but the scheduler chose {}", chosen, run->anchor->node));
      }
    }
  }

  // One that does not fit on its run's node waits as any pinned pod does.
  void charge_followers(const Run& run, NodeId node) {
    for (const Pod* follower : run.followers) {
      if (!follower->pending()) continue;
      placed_.followers.push_back({follower, node});
      if (ledger_.fitter(*follower).fits(node)) {
        ledger_.place(*follower, node);
        charged_followers_.insert(follower);
      } else if (!run.anchor->node.empty()) {
        plan_.following.erase(follower);
      }
    }
  }

  // What the run's followers take of the node.
  [[nodiscard]] Resources followers_on(NodeId node, const Run& run) const {
    Resources sum;
    for (const Pod* follower : run.followers) {
      if (ledger_.find(follower->node) == node || charged_followers_.contains(follower)) sum += follower->spec->request;
    }
    return sum;
  }

  // An anchor with no gate is left to the scheduler first, since that may have a node for it at any moment.
  [[nodiscard]] bool is_placed_as_a_run(const Run& run) const {
    const Pod& anchor = *run.anchor;
    const bool needs_room =
        run.booking().amount != Resources{} || awaits_spec(run) || anchor.traits->anchor->requests_run_resources;
    return needs_room && anchor.scheduling != Scheduling::Untried && anchor.spec->unmodelled.empty() &&
           !(anchor.has_run_gate && usher_.is_refused_in(anchor.ns)) && !is_refused_by_scheduler(run);
  }

  [[nodiscard]] bool awaits_spec(const Run& run) const {
    return run.booking().awaits_spec && run.anchor->has_run_gate && now_ < run.memory->first_seen + kTimeForSpec;
  }

  [[nodiscard]] Prospect prospect_of(const Pod& pod) const {
    const Prospect* known = find_in(memory_.prospects, pod.uid);
    return known != nullptr ? *known : Prospect::NodeComing;
  }

  HeldRun& hold(const Run& run, WaitReason why) {
    plan_.has_waiting_pods = true;
    return plan_.held[run.anchor] = {std::move(why), run.memory->held_since};
  }

  // An anchor that is made again, and whose volume ties it to its node, goes back to followers that have their room.
  [[nodiscard]] Resources room_kept_by_followers(const Run& run) const {
    const std::optional<Pin> pin = run.followers.empty() ? std::nullopt : ledger_.fitter(*run.anchor).pinned();
    return pin && pin->nodes.size() == 1 ? followers_on(pin->nodes.front(), run) : Resources{};
  }

  void place_run(const Run& run) {
    const Pod& anchor = *run.anchor;
    const Booking& booking = run.booking();
    if (awaits_spec(run)) {
      hold(run, waiting::Placing{"Tekton has yet to resolve its pipeline"});
      return plan_.look_again_at(run.memory->first_seen + kTimeForSpec);
    }
    const Resources to_come = max_of(booking.amount - room_kept_by_followers(run), {});
    // Beside a neighbour a wrong guess must fail no job that the scheduler's own choice would have let run.
    const Newcomer newcomer{.pod = anchor,
                            .request = anchor.spec->request + to_come,
                            .burst = max_of(booking.peak - booking.amount, {}),
                            .followers_fail = !run.followers_can_wait(),
                            .wants_emptiest = !policy_.has_provider && booking.is_guess() && !run.followers_can_wait()};
    const Duration held_for = now_ - run.memory->held_since;
    const Duration patience = bookings_.patience_for(run);

    // Followers that exist hold quota as they wait, so their run is better started than held.
    const std::optional<std::string> shortage = quotas_.shortage(run);
    if (shortage && run.followers.empty() && held_for < patience && quotas_.waiting_helps(run)) {
      hold(run, waiting::ResourceQuota{*shortage});
      return;
    }
    quotas_.charge(run);

    // Room that is someone else's is taken only where no node can be had in time, and never on a guess.
    const Prospect prospect = prospect_of(anchor);
    const bool gets_no_node = prospect != Prospect::NodeComing;
    const bool is_overdue = held_for >= policy_.provision_time;
    const Reach furthest = !(gets_no_node || is_overdue) || booking.is_guess() ? Reach::Placeholders
                           : run.followers_can_wait()                          ? Reach::LowerPriority
                                                                               : Reach::Yielding;
    if (const auto choice = chooser_.best_fit(newcomer, furthest, run.memory->chosen_node)) {
      const char* doubt = choice->reach == Reach::Yielding
                              ? "no node could be had, so its room may be shared with a guess or an idle run"
                              : "";
      return start(run, choice->node, choice->reach == Reach::Placeholders && held_for < patience,
                   shortage.value_or(doubt));
    }

    const auto awaited = gets_no_node ? chooser_.worth_waiting_for(newcomer) : std::nullopt;
    const bool is_futile = prospect == Prospect::NoNode && !awaited;
    const Duration limit = booking.is_guess() || is_futile ? std::min(patience, policy_.provision_time) : patience;
    if (shortage && gets_no_node) return let_go(run, newcomer, *shortage, false);
    // An anchor that suits no node may only be waiting for its volume.
    if (is_futile && (policy_.asks_neighbour() || chooser_.has_suitable_node(anchor))) {
      if (policy_.asks_neighbour()) note_refused_size(run, memory_, policy_, now_);
      return let_go(run, newcomer, "no node can be added, and none would have room even if its builds had ended", true);
    }
    if (held_for >= limit) {
      return let_go(run, newcomer, fmt::format("no node has had room for {}", format_age(limit)), !booking.is_guess());
    }
    ask_for_node(run, to_come);
    const bool is_overtaken = is_overdue || anchor.spec->priority > 0;
    if (awaited && is_overtaken && !booking.is_guess() && reserving_.insert(anchor.spec->node_rules).second)
      books_.reserve(run, *awaited);
  }

  void ask_for_node(const Run& run, const Resources& amount) {
    const Pod* whole = plan_.hypothetical.emplace_back(whole_run(*run.anchor, amount)).get();
    hold(run, waiting::Untried{}).need = whole;
    if (whole->spec->priority >= policy_.expendable_cutoff) {
      plan_.needs.push_back({whole, Origin::Held});
    } else {
      memory_.prospects[whole->uid] = Prospect::NoNode;
    }
  }

  // With no node even for the anchor, one is still asked for: for the whole run, or for the followers that exist.
  void let_go(const Run& run, const Newcomer& newcomer, const std::string& why, bool asks_for_whole) {
    if (const auto node = chooser_.roomiest(newcomer, run.memory->chosen_node)) return start(run, *node, false, why);
    if (policy_.holds && run.anchor->has_run_gate) plan_.tell(run, RunNotice::Kind::LetGo, why);
    placed_.bare_lifts.push_back(run.anchor);
    ask_for_node(run, asks_for_whole ? run.booking().amount : min_of(run.live().peak, run.booking().amount));
  }

  void start(const Run& run, NodeId node, bool awaits_room, std::string lacks) {
    run.memory->chosen_node = ledger_.node(node).name;
    ledger_.place(*run.anchor, node);
    books_.book(run, node, followers_on(node, run));
    hold(run, waiting::Placing{fmt::format("room is being made for its run on {}", run.memory->chosen_node)});
    placed_.starts.push_back({&run, node, awaits_room, std::move(lacks)});
  }

  void place_pod(const Pod& pod) {
    if (pod.has_run_gate) return placed_.bare_lifts.push_back(&pod);
    if (pod.scheduling == Scheduling::Untried && has_default_filters(*pod.spec)) return;
    plan_.has_waiting_pods = true;
    const bool cannot_wait = prospect_of(pod) != Prospect::NodeComing || pod.spec->priority >= kCriticalPriority;
    // A daemon's room was never free to book.
    const Newcomer newcomer{
        .pod = pod,
        .request = pod.traits->daemon ? Resources{} : pod.spec->request,
        .takes_reserved = cannot_wait && now_ - pod.created >= traits_of(pod.work->engine).patience / 2};
    // A placeholder would only be evicted from booked room again.
    const bool reaches_far = cannot_wait && (pod.spec->priority >= 0 || is_build(pod));
    const auto choice = chooser_.best_fit(newcomer, reaches_far ? Reach::LowerPriority : Reach::Placeholders);
    // A pod whose own scheduler has long passed it over would only drive out one placeholder after another.
    const bool is_passed_over = !has_default_filters(*pod.spec) && now_ - pod.created > policy_.provision_time;
    if (!choice || (choice->reach == Reach::Placeholders && is_passed_over)) return;
    ledger_.place(pod, choice->node);
    // Until the placeholders have gone, the only room that the scheduler could give it is the booked room.
    const bool awaits_room = choice->reach == Reach::Placeholders && books_.of(choice->node).followers_fail;
    placed_.plain_pods.push_back({&pod, choice->node, awaits_room});
  }

  const Objects& objects_;
  Ledger& ledger_;
  Bookings& bookings_;
  RunsMemory& memory_;
  const RunsPolicy& policy_;
  RunsPlan& plan_;
  Time now_;
  NodeBooks books_;
  QuotaBooks quotas_;
  NodeCloser closer_;
  Usher usher_;
  NodeChooser chooser_;

  std::unordered_map<const Pod*, const Run*> unplaced_runs_;  // by anchor
  std::unordered_set<Shared<NodeRules>> reserving_;           // one run of each pool reserves a node
  std::map<const Run*, NodeId> on_their_way_;                 // the runs that have been let in
  std::unordered_set<const Pod*> charged_followers_;          // which have no node yet
  Placements placed_;
};

void forget_placed_pods(std::span<const Pod* const> pending, RunsMemory& memory) {
  if (memory.let_ins.empty() && memory.prospects.empty()) return;
  std::unordered_set<std::string_view> uids;
  for (const Pod* pod : pending) uids.insert(pod->uid.view());
  const auto is_placed = [&](const auto& entry) { return !uids.contains(entry.first.view()); };
  std::erase_if(memory.let_ins, is_placed);
  std::erase_if(memory.prospects, is_placed);
}

// Where no node can be added for all that a pipeline would like, a smaller one may be had for its largest task.
void settle_for_least(const Run& run, Booking& booking, RunsMemory& memory) {
  if (!run.followers_can_wait() || booking.amount == booking.least) return;
  const Prospect* prospect = find_in(memory.prospects, run.anchor->uid);
  if (prospect != nullptr && *prospect == Prospect::NoNode && !std::exchange(run.memory->settles_for_least, true))
    memory.prospects.erase(run.anchor->uid);
  if (run.memory->settles_for_least && run.anchor->node.empty()) booking.amount = booking.least;
}

// Those in which an anchor shows that we were allowed to change it. Runs are many, and their namespaces few.
std::set<Symbol> namespaces_that_accept(std::span<const Run> runs, const RunsMemory& memory) {
  boost::unordered_flat_set<Symbol, Symbol::ByAddress> found;
  for (const Run& run : runs) {
    if (!run.anchor->let_in_to.empty()) found.insert(run.anchor->ns);
  }
  for (const auto& [ns, until] : memory.refusing_until) found.erase(ns);
  return {found.begin(), found.end()};
}

// A run is booked anew as soon as one of its own objects changes. A pass also books the others anew, for the sake of
// new profiles, LimitRanges and node sizes. In a cluster that has very many, they take turns.
std::vector<const Run*> runs_to_book(std::span<const Run> runs, RunsMemory& memory, const RunsPolicy& policy) {
  const std::size_t turns = policy.is_whole_pass ? kUnchangedRunsInPass : 0;
  const std::size_t first = memory.next_to_book < runs.size() ? memory.next_to_book : 0;
  memory.next_to_book = first + turns;
  std::vector<const Run*> due;
  for (std::size_t at = 0; at < runs.size(); ++at) {
    if (runs[at].has_changed || (at >= first && at < first + turns)) due.push_back(&runs[at]);
  }
  return due;
}

}  // namespace

RunsPlan plan_runs(const Objects& objects, const NotablePods& pods, Ledger& ledger, ProfileStore& profiles,
                   RunsMemory& memory, const RunsPolicy& policy, Time now) {
  RunsPlan plan;
  std::vector<Run> runs = find_runs(objects, pods, memory, policy.scan_interval, now);
  std::vector<const Pod*> pending;
  std::ranges::transform(pods.pending, std::back_inserter(pending), &PodPtr::get);
  std::ranges::copy_if(pods.placeholders, std::back_inserter(plan.placeholders.pods),
                       [&](const Pod* pod) { return pod->ns == policy.home_namespace; });
  std::ranges::sort(plan.placeholders.pods, {}, [](const Pod* pod) { return std::tie(pod->created, pod->name); });
  plan.placeholders.events = objects.neighbour_events;
  forget_placed_pods(pending, memory);
  std::erase_if(memory.refusing_until, [&](const auto& entry) { return entry.second <= now; });
  std::erase_if(memory.refused_sizes, [&](const RefusedSize& each) { return each.until <= now; });
  if (!memory.first_look) memory.first_look = now;
  const bool has_marks = !plan.placeholders.pods.empty() || std::ranges::any_of(objects.nodes, &Node::closed) ||
                         std::ranges::any_of(pending, &Pod::has_run_gate);
  plan.has_runs = !memory.runs.empty() || has_marks;
  if (!plan.has_runs) return plan;

  NodeSizes sizes{pods.of_nodes, ledger, memory, policy};
  Bookings bookings{objects, ledger, sizes, profiles};
  const std::vector<const Run*> to_book = runs_to_book(runs, memory, policy);
  plan.accepting = namespaces_that_accept(runs, memory);
  for (const Run* run : to_book) bookings.observe(*run, now);
  learn_from_live_runs(to_book, profiles, now);
  if (policy.is_whole_pass) learn_from_refused_followers(objects.failed_pods, sizes, profiles, memory, now);
  if (policy.is_whole_pass && memory.runs.size() > runs.size())
    learn_from_ended_runs(profiles, memory, policy.scan_interval, now);
  for (const Run* run : to_book) {
    Booking booking = bookings.of(*run);
    settle_for_least(*run, booking, memory);
    if (booking != run->booking()) run->memory->booking = Shared{booking};
    note_if_unheld(*run, memory);
    if (policy.holds && !booking.fault.empty())
      plan.tell(*run, RunNotice::Kind::BadDemand, booking.fault + ", so no room is booked for that");
  }
  RunPlacer{objects, ledger, bookings, sizes, memory, policy, plan, now}.place(runs, pending);
  return plan;
}

bool note_prospects(const RunsPlan& runs, const ScaleUpPlan& scale_up, RunsMemory& memory, const RunsPolicy& policy,
                    Time now) {
  bool is_news = false;
  const auto note = [&](const Need& need) {
    const Unmet* unmet = scale_up.why_unmet(*need.pod);
    const bool is_coming = unmet == nullptr || awaits_neighbour(*need.pod, *unmet, policy, now);
    const Prospect prospect = is_coming ? Prospect::NodeComing : prospect_of(unmet->why);
    const Prospect before = std::exchange(memory.prospects[need.pod->uid], prospect);
    is_news = is_news || (prospect != before && prospect != Prospect::NodeComing);
  };
  if (!runs.has_runs) return false;
  std::ranges::for_each(runs.needs, note);
  for (const auto& [pod, answer] : scale_up.answers) {
    const Unmet* unmet = scale_up.why_unmet(*pod);
    if (unmet != nullptr ? unmet->origin == Origin::Pending : pod->pending() && memory.prospects.contains(pod->uid))
      note({pod});
  }
  return is_news;
}

}  // namespace stepdown
