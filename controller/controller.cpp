#include "controller/controller.hpp"

#include <algorithm>
#include <cstdlib>
#include <random>
#include <thread>

#include "controller/actuator.hpp"
#include "controller/disruptions.hpp"
#include "controller/failed_pods.hpp"
#include "controller/inbox.hpp"
#include "controller/journal/journal.hpp"
#include "controller/leadership.hpp"
#include "controller/leftovers.hpp"
#include "controller/loop_status.hpp"
#include "controller/price_warnings.hpp"
#include "controller/priorities.hpp"
#include "controller/reporting/publisher.hpp"
#include "controller/saved/scale_up.hpp"
#include "controller/usage/usage_watch.hpp"
#include "controller/watches.hpp"
#include "core/cluster/undo.hpp"
#include "core/model/error.hpp"
#include "core/model/overloaded.hpp"
#include "io/log/log.hpp"
#include "io/metrics/probes.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

// How soon we notice what sends no event: a signal, a change of leader, a cache that has synced.
constexpr Duration kPollInterval = 50ms;
// For giving nodes back. Kubernetes kills us after 30 s.
constexpr Duration kShutdownLimit = 20s;
// A pass cannot be interrupted, and ending in the middle of one is as safe as a crash.
constexpr Duration kPassGracePeriod = 3s;

// Feeds the Loop with what happens, on one thread, and hands its effects to those who carry them out.
class Controller {
 public:
  Controller(const kube::Config& config, ControllerOptions options)
      : options_(std::move(options)),
        loop_(options_.policy, options_.role(), std::random_device{}()),
        client_(config, options_.rate_limit),
        leadership_(config, options_),
        journal_(!options_.write_status
                     ? nullptr
                     : std::make_unique<Journal>(config, options_.reporting().status, options_.policy.scan_interval,
                                                 [this] { return leadership_.term().has_value(); })),
        usage_(client_, options_.rate_limit, options_.policy.scan_interval, metrics_, [this] { build_harmed_ = true; }),
        failed_pods_(client_,
                     [this](Json json, const PodPtr& pod, bool just_failed) {
                       if (just_failed) disruptions_.see_failed(json, pod);
                       if (just_failed && journal_) journal_->pod_ended(json, *pod);
                       usage_.note(pod);
                     }),
        watches_(
            client_, news_,
            [this](Json json, const PodPtr& pod) {
              disruptions_.see(json, pod);
              usage_.note(pod);
            },
            [this](Json json) {
              if (journal_) journal_->pod_gone(json);
            }),
        publisher_(config, metrics_, options_.reporting()) {
    if (options_.make_provider) {
      provider_ = options_.make_provider(client_, [this] { return leadership_.term().has_value(); });
      if (std::ranges::count(options_.policy.up.expanders, Expander::Priority) > 0) {
        priorities_.emplace(client_, options_.policy.home_namespace.str());
      }
    }
    if (options_.role() == ControllerRole::Steer && options_.policy.book_runs)
      watches_.watch_neighbour(client_, options_.policy.home_namespace);
    export_watch_metrics(metrics_, watches_.caches());
  }

  void run(const std::stop_token& stop) {
    const net::Server server = status_.serve(options_, metrics_);
    log::info("serving probes, metrics and /status on port {}", server.port());
    std::jthread watchdog{[&](const std::stop_token& pass_ended) {
      while (!stop.stop_requested() && sleep_for(pass_ended, kPollInterval)) {
      }
      if (!sleep_for(pass_ended, kPassGracePeriod)) return;
      log::warn("exiting in the middle of a long pass; the next leader finishes any removal");
      std::_Exit(0);
    }};
    while (!stop.stop_requested()) {
      take_events();
      if (news_.pod_unschedulable.exchange(false)) handle(event::PodUnschedulable{});
      if (news_.follower_unschedulable.exchange(false)) handle(event::FollowerUnschedulable{});
      if (news_.pod_held.exchange(false)) handle(event::PodHeld{});
      if (news_.anything.exchange(false)) handle(event::ClusterChanged{});
      const bool takes_over = leadership_.term() && !term_;
      if (steady_now() >= rest_until_ && (takes_over || build_harmed_ || loop_.next_scan() <= steady_now())) {
        try_pass(stop);
      } else if (next_look() <= steady_now()) {
        look();
      }
    }

    watchdog.request_stop();
    if (actuator_) actuator_->hurry();
    handle(event::ShuttingDown{});
    for (const auto began = Steady::now(); !loop_.finished() && since(began) < kShutdownLimit;) take_events();
  }

 private:
  // Waits a moment for the first. Replies come before a pass, whose snapshot then has the best chance to show them.
  void take_events() {
    const Time now = steady_now();
    const Time wake =
        std::min({loop_.next_timer().value_or(Time::max()),
                  std::max(loop_.next_scan().value_or(Time::max()), rest_until_), next_look(), now + kPollInterval});
    for (auto next = inbox_.take(wake - now);; next = inbox_.take(0s)) {
      notice_lost_leadership();
      if (!next) break;
      handle(std::move(*next));
    }
    if (const auto timer = loop_.next_timer(); timer && *timer <= steady_now()) handle(event::TimerDue{});
  }

  void handle(LoopEvent event) {
    for (LoopEffect& next : loop_.on(std::move(event), steady_now())) {
      match(
          next, [&](effect::Call& call) { actuator_->call(std::move(call)); },
          [&](effect::Write& write) { actuator_->write(std::move(write.writes)); },
          [&](const Answer& answer) {
            publisher_.answered(answer);
            if (journal_) journal_->answered(answer);
          },
          [&](const effect::Planned& planned) {
            std::vector<EndedWait> ended_waits;
            if (term_) ended_waits = publisher_.planned(*planned.report, loop_.memory(), planned.failures);
            if (journal_) journal_->planned(*planned.report, ended_waits);
            status_.passed(planned.report);
          });
    }
  }

  [[nodiscard]] Time next_look() const {
    return std::max(loop_.next_look().value_or(Time::max()), rest_from_looks_until_);
  }

  void look() {
    const auto began = Steady::now();
    const bool is_sound = watches_.fault().empty();
    if (is_sound) handle(event::Looked{watches_.objects()});
    // The rest lets the watches catch up. It is short, since a run waits for two looks.
    constexpr Duration kLongestRest = 100ms;
    rest_from_looks_until_ = steady_now() + (is_sound ? std::min(since(began), kLongestRest) : kPollInterval);
  }

  void try_pass(const std::stop_token& stop) {
    const auto began = Steady::now();
    build_harmed_ = false;
    try {
      take_leadership(stop);
      Snapshot seen = snapshot();
      if (!restored_) restore_scale_up(stop);
      if (term_ && options_.role() == ControllerRole::Observe && !undoer_) start_undoing(seen.objects);
      for (const DisruptedBuild& build : disruptions_.take(seen.objects, steady_now())) {
        if (term_) publisher_.disrupted(build);
      }
      handle(event::Scanned{std::move(seen)});
      publisher_.activity().passed(Steady::now() - began, wall_now());
      // However fast pods arrive, passes take no more than half of the time.
      rest_until_ = steady_now() + std::min(since(began), options_.policy.scan_interval);
    } catch (const Error& error) {
      status_.could_not_pass(error.what());
      warn_of_no_pass(error);
      rest_until_ = steady_now() + kPollInterval;
    }
  }

  // Before the first pass, and again on taking over. Scaling does not wait for it to succeed.
  void restore_scale_up(const std::stop_token& stop) {
    restored_ = true;
    if (!options_.write_status) return;
    try {
      handle(event::Restored{read_saved_scale_up(client_, options_.reporting().status, {stop})});
    } catch (const Error& error) {
      log::warn("starting without what was learned of node groups and arrivals: {}", error.what());
    }
  }

  // A dry run may be anyone's trial, so marks alone do not make it write.
  void start_undoing(const Objects& objects) {
    const LeftoverSearch search{.home = options_.policy.home_namespace.str(),
                                .interval = options_.policy.scan_interval,
                                .has_seen_marks = !options_.dry_run && has_leftovers(objects)};
    undoer_.emplace([this, search](const std::stop_token& stop) { undo_leftovers(client_, search, stop); });
  }

  void warn_of_no_pass(const Error& error) {
    const Duration patience = std::max<Duration>(options_.policy.scan_interval, 5s);
    if (std::min(status_.since_last_pass(), since(warned_)) < patience) return;
    warned_ = Steady::now();
    log::warn("deciding nothing: {}", error.what());
    publisher_.activity().could_not_pass();
  }

  // Throws Error if there is nothing sound to decide on.
  Snapshot snapshot() {
    if (const std::string fault = watches_.fault(); !fault.empty()) throw Error("{}", fault);
    if (priorities_) {
      if (!priorities_->synced()) throw Error("the priority expander's ConfigMap is not listed yet");
      if (const auto invalid = priorities_->update(options_.policy.up.priorities)) publisher_.announce({*invalid});
      handle(event::PrioritiesChanged{options_.policy.up.priorities});
    }
    auto view = provider_ ? provider_->view() : nullptr;
    if (provider_ && !view) throw Error("the provider has not read its node groups yet");
    if (view && !prices_checked_) warn_of_unknown_groups(options_.policy.up, *view);
    prices_checked_ = true;
    Objects objects = watches_.objects();
    if (const Events harms = usage_.add_to(objects, term_.has_value()); !harms.empty()) publisher_.announce(harms);
    return {std::move(objects), std::move(view)};
  }

  void notice_lost_leadership() {
    if (!term_ || leadership_.term() == term_) return;
    term_.reset();
    handle(event::StoppedLeading{});
    actuator_.reset();
    undoer_.reset();
    publisher_.standing_by();
  }

  void take_leadership(const std::stop_token& stop) {
    if (term_) return;
    const auto term = leadership_.term();
    if (!term) {
      const std::string why = leadership_.why_standby();
      if (why != standby_reason_) log::info("standing by: {}", why);
      standby_reason_ = why;
      return;
    }

    if (options_.role() == ControllerRole::Scale) provider_->take_over(stop);
    actuator_.emplace(client_, provider_.get(), inbox_, [this, term] { return leadership_.term() == term; });
    term_ = term;
    restored_ = false;
    standby_reason_.clear();
    log::info("leading");
    handle(event::StartedLeading{});
  }

  // In the order in which they need one another. The Lease is handed back only when all work has ended.
  ControllerOptions options_;
  Loop loop_;
  Inbox inbox_;
  Watches::News news_;
  std::atomic<bool> build_harmed_ = false;  // its profile should say so before the build is retried
  LoopStatus status_;
  Metrics metrics_;
  kube::Client client_;
  Leadership leadership_;
  std::unique_ptr<Journal> journal_;  // null with --write-status-configmap=false
  Disruptions disruptions_;
  UsageWatch usage_;
  FailedPodWatch failed_pods_;
  Watches watches_;
  Publisher publisher_;
  std::optional<PriorityWatch> priorities_;
  std::unique_ptr<Provider> provider_;
  std::optional<Actuator> actuator_;    // while we lead
  std::optional<std::jthread> undoer_;  // while we lead, if we only observe

  std::optional<Leadership::Term> term_;
  std::string standby_reason_;
  bool prices_checked_ = false;
  bool restored_ = false;
  Time rest_until_;
  Time rest_from_looks_until_;
  Steady::time_point warned_;
};

}  // namespace

void run_controller(const kube::Config& config, ControllerOptions options, const std::stop_token& stop) {
  Controller{config, std::move(options)}.run(stop);
}

}  // namespace stepdown
