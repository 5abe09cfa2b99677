#include "simulation/replica.hpp"

#include "core/model/overloaded.hpp"

namespace stepdown::simulation {
namespace {

// Whether time alone can change nothing: no timer runs, and nothing is on its way or follows the clock.
bool is_at_rest(const Plan& plan, const Policy& policy) {
  const auto stays = [](const NodeVerdict& judged) {
    return judged.as<verdict::Unremovable>() != nullptr || judged.as<verdict::Retiring>() != nullptr;
  };
  const bool follows_the_clock =
      policy.replace.max_node_age > 0s || (policy.headroom.follows_arrivals && !plan.headroom.empty()) ||
      std::ranges::any_of(policy.headroom.rules, [](const HeadroomRule& rule) { return rule.schedule != Schedule{}; });
  return !follows_the_clock && !plan.runs.has_runs && plan.waits.empty() && plan.scale_up.commands.empty() &&
         plan.retaints.empty() && plan.forced_departures.empty() && std::ranges::all_of(plan.nodes, stays) &&
         std::ranges::all_of(plan.cluster.groups, [](const GroupState& group) { return group.upcoming == 0; });
}

}  // namespace

void Replica::start() {
  // A new process lists everything afresh.
  std::ignore = kubernetes_.watched({});
  std::ignore = cloud_.view({}, world_.clock.now());
  time_ = {};
  shutting_down_ = false;
  loop_.emplace(world_.scenario.policy, world_.scenario.has_neighbour ? ControllerRole::Steer : ControllerRole::Scale,
                world_.scenario.seed + life_);
  set_alarm();
}

void Replica::kill() {
  loop_.reset();
  ++life_;
  leads_ = writing_ = false;
  alarm_.reset();
  writes_.clear();
}

void Replica::shut_down() {
  shutting_down_ = true;
  tell(event::ShuttingDown{});
}

void Replica::set_leading(bool leading) {
  leads_ = leading;
  writes_.clear();
  if (leading) tell(event::Restored{world_.saved_scale_up});
  leading ? tell(event::StartedLeading{}) : tell(event::StoppedLeading{});
}

void Replica::hear(const LoopEvent& news) {
  if (loop_) tell(news);
}

Time Replica::now() {
  return time_.read(world_.clock.now() - world_.scenario.start, world_.clock.now() + clock_error_);
}

void Replica::tell(LoopEvent event) {
  for (LoopEffect& next : loop_->on(std::move(event), now())) {
    match(
        next, [&](const effect::Call& made) { call(made); },
        [&](const effect::Write& write) {
          writes_.assign(write.writes.begin(), write.writes.end());
          if (!writing_) write_next();
        },
        [&](const effect::Planned& planned) {
          ++world_.result.passes;
          if (world_.scenario.skips_idle_time) last_report_ = planned.report;
          if (!leads_) return;
          world_.saved_scale_up = loop_->memory().up;
          world_.on_pass(*planned.report);
        },
        [&](const Answer& answer) {
          const auto* removal = std::get_if<answer::Removed>(&answer);
          if (const auto* notice = std::get_if<RunNotice>(&answer)) kubernetes_.hear(*notice);
          if (removal != nullptr) ++world_.result.removals[removal->result.end];
        });
  }
  set_alarm();
}

void Replica::set_alarm() {
  const Time wanted = std::min({loop_->next_scan().value_or(Time::max()), loop_->next_look().value_or(Time::max()),
                                loop_->next_timer().value_or(Time::max())});
  if (wanted == Time::max()) return;
  wake_at(world_.clock.now() + std::max<Duration>(wanted - now(), 1ms));
}

void Replica::wake_at(Time alarm) {
  if (alarm_ && *alarm_ <= alarm) return;
  alarm_ = alarm;
  world_.clock.after(alarm - world_.clock.now(), [this, alarm] {
    if (alarm_ == alarm) wake();
  });
}

void Replica::wake() {
  alarm_.reset();
  if (const auto scan = loop_->next_scan(); scan && *scan <= now()) {
    Objects objects = kubernetes_.watched(world_.lags.watch_lag);
    if (sleep_if_idle(objects)) return;
    tell(event::Scanned{
        {std::move(objects), world_.scenario.has_neighbour ? nullptr : cloud_.view(world_.lags.view_lag, now())}});
  } else if (const auto look = loop_->next_look(); look && *look <= now()) {
    tell(event::Looked{kubernetes_.watched(world_.lags.watch_lag)});
  }
  tell(event::TimerDue{});
}

// It wakes a few scans before the next event, so that the webhook has a fresh offer and builds are timed as usual.
bool Replica::sleep_if_idle(const Objects& objects) {
  constexpr int kScansAhead = 2;
  const Scenario& scenario = world_.scenario;
  if (!last_report_ || loop_->next_timer()) return false;
  const Duration quiet = std::min(world_.clock.next_event(), scenario.start + scenario.length) - world_.clock.now();
  const auto scans = quiet / scenario.policy.scan_interval - kScansAhead + 1;
  const Objects& last = last_report_->snapshot.objects;
  if (scans < 1 || objects.pods != last.pods || objects.nodes != last.nodes ||
      !is_at_rest(last_report_->plan, scenario.policy))
    return false;
  wake_at(world_.clock.now() + scans * scenario.policy.scan_interval);
  return true;
}

void Replica::call(const effect::Call& made) {
  const Respond respond = [this, id = made.id, life = life_](LoopReply reply) {
    if (life == life_) tell(event::Replied{id, std::move(reply)});
  };
  const auto finish = [respond](const Fault& fault) { respond(reply::Finished{fault}); };
  match(
      made.request, [&](const auto& edit) { call_api([this, edit] { kubernetes_.apply(edit); }, finish); },
      [&](const SetRunResources& set) { call_api([this, set] { kubernetes_.apply(ClusterWrite{set}); }, finish); },
      [&](const request::ReadNode& asked) {
        const auto look = [this, node = asked.node](Time began) {
          return reply::NodeRead{kubernetes_.nodes().find(node.str()), kubernetes_.pods_on_or_nominated_to(node),
                                 began};
        };
        read(look, respond);
      },
      [&](request::ListNodes) {
        read([this](Time began) { return reply::NodesListed{kubernetes_.nodes().list(), began}; }, respond);
      },
      [&](const Eviction& eviction) {
        const auto allowed = std::make_shared<bool>(true);
        call_api(
            [this, eviction, allowed] { *allowed = kubernetes_.evict(eviction); },
            [finish, allowed](const Fault& fault) { finish(*allowed ? fault : "its budget allows no disruption"); });
      },
      [&](const CloudCommand& command) { cloud_.execute(command, respond); });
}

void Replica::read(std::function<LoopReply(Time)> look, const Respond& respond) {
  const auto seen = std::make_shared<LoopReply>();
  call_api([seen, what = std::move(look), began = now()] { *seen = what(began); },
           [seen, respond](const Fault& fault) { respond(fault ? reply::Finished{fault} : *seen); });
}

void Replica::write_next() {
  writing_ = !writes_.empty();
  if (!writing_) return;
  const ClusterWrite write = std::move(writes_.front());
  writes_.pop_front();
  call_api([this, write] { kubernetes_.apply(write); },
           [this, write, life = life_](const Fault& fault) {
             if (life != life_) return;
             tell(event::Wrote{write, {fault}});
             write_next();
           });
}

void Replica::call_api(std::function<void()> work, std::function<void(const Fault&)> then) {
  const Duration one_way = world_.chance.up_to(world_.lags.api_latency / 2) + kMinOneWayTime;
  world_.clock.after(one_way, [this, one_way, carry_out = std::move(work), answer = std::move(then)] {
    world_.clock.after(one_way, [answer, fault = kubernetes_.serve(carry_out)] { answer(fault); });
  });
}

}  // namespace stepdown::simulation
