#include "core/runs/bookings.hpp"

namespace stepdown {
namespace {

// Pipelines that share a node seldom peak together, and when they do a task only waits.
constexpr int kPercentOfPeak = 75;
// Room that a run can do without is booked only up to here, so that one stray pod does not rule a node out.
constexpr int kMaxPercentOfNode = 90;
// A run of which nothing is known gets this share of a node.
constexpr int kGuessIfFollowersWait = 25;
constexpr int kGuessIfFollowersFail = 50;
// One run that made no pod may just have been cancelled.
constexpr int kRunsToLearnZero = 2;

Resources with_stated(Resources amounts, const StatedDemand& stated) {
  const Resources rounded =
      Resources::from({{kCpu, stated.cpu.value_or(amounts.cpu)}, {kMemory, stated.memory.value_or(amounts.memory)}});
  amounts.cpu = rounded.cpu;
  amounts.memory = rounded.memory;
  return amounts;
}

// Followers that request anything need a pod slot too, which annotations and older profiles leave out.
Resources with_a_pod_slot(Resources amounts) {
  const Quantity slots = std::exchange(amounts.pods, {});
  amounts.pods = amounts == Resources{} ? slots : std::max(slots, Quantity::units(1));
  return amounts;
}

}  // namespace

void Bookings::observe(const Run& run, Time now) {
  if (run.followers.empty()) {
    run.memory->live = {};
    return;
  }
  const SizesForRun& sizes = sizes_.of(*run.anchor);
  Demand live;
  for (const Pod* follower : run.followers) {
    if (sizes.can_hold(follower->spec->request)) live.add(follower->spec->request);
  }
  if (live != run.live()) run.memory->live = Shared{std::move(live)};
  if (run.pipeline_run != nullptr) pipelines_.observe(run, *run.pipeline_run, sizes, now);
}

Duration Bookings::patience_for(const Run& run) const {
  const tekton::PipelineRun* pipeline_run = run.pipeline_run;
  const Duration usual = traits_of(run.anchor->work->engine).patience;
  return pipeline_run != nullptr && pipeline_run->timeout ? std::min(usual, *pipeline_run->timeout / 2) : usual;
}

const LearnedDemand& Bookings::learned_of(const Run& run, const SizesForRun& sizes) {
  const std::optional<ProfileKey>& kind = run.memory->kind;
  const auto [known, is_new] =
      learned_.try_emplace({identity(run.anchor->ns), kind ? identity(kind->name) : nullptr, &sizes});
  if (const Profile* profile = is_new && kind ? profiles_.find(*kind) : nullptr)
    known->second = learned_demand(*profile, sizes);
  return known->second;
}

Resources Bookings::guess_for(const Run& run, const SizesForRun& sizes) {
  if (run.anchor->work->may_lead) return {};  // most of Woodpecker's steps end before the next one comes
  const Compute own = Compute::of(run.anchor->spec->request);
  Compute node = (Compute::of(sizes.usual) + own).at_most(kUsualNode);
  if (const auto home = ledger_.find(run.anchor->node)) node = node.at_most(Compute::of(sizes_.room_of(*home)));
  const Resources share =
      percent_of({node.cpu, node.memory}, run.followers_can_wait() ? kGuessIfFollowersWait : kGuessIfFollowersFail);
  return max_of(share - Resources{own.cpu, own.memory}, {});
}

Bookings::Estimate Bookings::estimate(const Run& run, const SizesForRun& sizes, bool may_guess) {
  const tekton::PipelineRun* pipeline_run = run.pipeline_run;
  Estimate result{run.live(), {.basis = BookingBasis::Spec, .more_to_come = true}};
  if (pipeline_run != nullptr && (pipeline_run->ended || !pipeline_run->spec->tasks.empty())) {
    PipelineDemand declared = pipelines_.demand_of(run, *pipeline_run, sizes);
    result = {declared.demand,
              {.basis = BookingBasis::Spec, .more_to_come = declared.more_to_come, .fault = std::move(declared.fault)}};
    if (!declared.has_unknown_tasks) return result;
  } else {
    result.booking.awaits_spec = run.anchor->work->placeholder && objects_.available("PipelineRun");
  }

  result.booking.basis = BookingBasis::Profile;
  const LearnedDemand& learned = learned_of(run, sizes);
  // A runner has one job. Once its pod has come, only the pods of its container steps can follow.
  if (run.anchor->work->engine == Engine::Arc && run.live() != Demand{}) {
    result.demand.peak = max_of(run.live().peak, run.live().largest + learned.beside_largest);
    return result;
  }
  result.demand = result.demand.at_least(learned.demand).at_least(*run.memory->demand);
  // A pipeline that is still on its first run may have shown only its smallest task.
  const bool is_known = result.demand == Demand{} ? learned.ended_runs >= kRunsToLearnZero
                                                  : learned.ended_runs > 0 || !run.anchor->work->placeholder;
  if (is_known) return result;
  result.booking.basis = BookingBasis::Default;
  const Resources guess = may_guess ? guess_for(run, sizes) : Resources{};
  result.demand = result.demand.at_least({guess, guess});
  return result;
}

Booking Bookings::of(const Run& run) {
  const Pod& anchor = *run.anchor;
  const SizesForRun& sizes = sizes_.of(anchor);
  if (!sizes.ours) return {};

  const tekton::PipelineRun* pipeline_run = run.pipeline_run;
  const StatedDemand& on_anchor = anchor.traits->anchor->stated;
  const StatedDemand& stated =
      on_anchor == StatedDemand{} && pipeline_run != nullptr ? pipeline_run->stated : on_anchor;
  const bool is_stated = stated.cpu || stated.memory;
  const bool too_large = is_stated && !sizes.can_hold(with_stated({}, stated));
  // An author's mistake must not buy a node, as a guess could.
  auto [demand, booking] = estimate(run, sizes, !too_large && stated.fault.empty() && !(stated.cpu && stated.memory));
  if (too_large || !stated.fault.empty()) {
    booking.fault = too_large ? too_large_for_any_node(stated) : stated.fault.str();
  } else if (is_stated && booking.more_to_come) {
    demand = Demand{with_stated(demand.largest, stated), with_stated(demand.peak, stated)}.at_least(run.live());
    booking.basis = BookingBasis::Annotation;
    booking.awaits_spec = false;
  }
  for (const Pod* follower : run.followers) {
    if (!booking.fault.empty() || sizes.can_hold(follower->spec->request)) continue;
    booking.fault = fmt::format("{} requests {}, which is more than any node has", follower->name,
                                describe(follower->spec->request));
  }

  const Resources largest = with_a_pod_slot(demand.largest);
  const Resources peak = with_a_pod_slot(demand.peak);
  booking.peak = sizes.most_of(peak, largest, 100);
  if (run.followers_can_wait()) {
    booking.least = min_of(largest, booking.peak);
    booking.amount = sizes.most_of(max_of(largest, percent_of(peak, kPercentOfPeak)), largest, kMaxPercentOfNode);
    booking.amount = max_of(booking.amount, min_of(run.live().peak, booking.peak));
  } else {
    booking.amount = booking.least = booking.peak;
  }
  if (anchor.work->engine == Engine::Arc) booking.more_to_come = !fits_in(booking.amount, run.live().peak);
  booking.more_to_come = booking.more_to_come && booking.amount != Resources{};
  return booking;
}

}  // namespace stepdown
