#include "controller/controller.hpp"

#include <algorithm>
#include <random>

#include "controller/actuator.hpp"
#include "controller/bulletin.hpp"
#include "controller/leadership.hpp"
#include "controller/priorities.hpp"
#include "controller/reporting/publisher.hpp"
#include "controller/watches.hpp"
#include "core/model/error.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

// How soon to look again for what a pass needs.
constexpr Duration kPoll = 50ms;

class Controller {
 public:
  Controller(const kube::Config& config, ControllerOptions options)
      : options_(std::move(options)),
        client_(config, options_.rate_limit),
        leadership_(config, options_),
        watches_(client_, [this] { options_.frequent_loops ? bulletin_.ring() : void(); }),
        publisher_(config, metrics_, options_) {
    if (options_.make_provider) {
      provider_ = options_.make_provider(client_, [this] { return leadership_.term().has_value(); });
      if (std::ranges::count(options_.policy.up.expanders, Expander::Priority) > 0) {
        priorities_.emplace(client_, options_.policy.home_namespace.str());
      }
    }
    memory_.up.seed = std::random_device{}();
    export_watch_metrics(metrics_, watches_.caches());
  }

  void run(const std::stop_token& stop) {
    const net::Server server = serve();
    log::info("serving probes, metrics and /status on port {}", server.port());
    while (!stop.stop_requested()) {
      const auto began = Steady::now();
      if (!try_pass(stop)) {
        sleep_for(stop, kPoll);
        continue;
      }
      // However fast pods arrive, passes take no more than half of the time, and a burst is bought for in a few.
      const Duration rest = std::min(std::max(since(began), options_.scan_interval / 10), options_.scan_interval);
      sleep_for(stop, rest);
      wait_for_work(stop, options_.scan_interval - rest);
    }
  }

 private:
  [[nodiscard]] net::Server serve() const {
    const auto health_check = [this] {
      const Bulletin::Page page = bulletin_.read();
      if (since(page.attempted) > options_.max_inactivity) return net::text_response(500, "no pass has begun lately\n");
      if (since(page.succeeded) > options_.max_failing_time) return net::text_response(500, page.fault + "\n");
      return net::text_response(200, "OK");
    };
    const auto status = [this] {
      const Bulletin::Page page = bulletin_.read();
      return page.report ? net::json_response(200, report_json(*page.report)) : probe_response(page.fault);
    };
    const auto ready = [this] {
      const Bulletin::Page page = bulletin_.read();
      return page.report ? "" : page.fault;
    };
    return serve_probes(options_.address, metrics_, ready, {{"/health-check", health_check}, {"/status", status}});
  }

  // Ends early when leadership changes hands, so that a new leader does not sit out the interval.
  void wait_for_work(const std::stop_token& stop, Duration limit) {
    const auto began = Steady::now();
    while (since(began) < limit && !stop.stop_requested() && leadership_.term() == term_) {
      if (bulletin_.wait_for_ring(stop, std::min<Duration>(limit - since(began), term_ ? 1s : kPoll))) return;
    }
  }

  bool try_pass(const std::stop_token& stop) {
    Bulletin::Page page = bulletin_.read();
    page.attempted = Steady::now();
    try {
      page.report = pass(stop);
      page.succeeded = Steady::now();
      page.fault.clear();
      publisher_.activity().passed(page.succeeded - page.attempted, wall_now());
    } catch (const Error& error) {
      page.fault = error.what();
      complain(page);
    }
    const bool passed = page.fault.empty();
    bulletin_.post(std::move(page));
    return passed;
  }

  void complain(const Bulletin::Page& page) {
    const Duration patience = std::max<Duration>(options_.scan_interval, 5s);
    if (since(std::max(page.succeeded, complained_)) < patience) return;
    complained_ = Steady::now();
    log::warn("deciding nothing: {}", page.fault);
    publisher_.activity().could_not_pass();
  }

  // Throws Error if there is nothing sound to decide on.
  std::shared_ptr<const Report> pass(const std::stop_token& stop) {
    follow_leadership(stop);
    take_answers();  // before the snapshot, which then has the best chance to show what they report
    const auto report = std::make_shared<const Report>(snapshot(), memory_, options_.policy, wall_now());
    const auto failures = std::exchange(memory_.cluster.failures, {});
    if (actuator_) {
      commit(report->plan, memory_);
      actuator_->carry_out(report->plan);
    }
    if (term_) publisher_.planned(*report, memory_, failures);
    return report;
  }

  Snapshot snapshot() {
    if (const std::string fault = watches_.fault(); !fault.empty()) throw Error("{}", fault);
    if (priorities_) {
      if (!priorities_->synced()) throw Error("the priority expander's ConfigMap is not listed yet");
      if (const auto event = priorities_->update(options_.policy.up.priorities)) publisher_.announce({*event});
    }
    auto view = provider_ ? provider_->view() : nullptr;
    if (provider_ && !view) throw Error("the provider has not read its node groups yet");
    return {watches_.objects(), std::move(view)};
  }

  void follow_leadership(const std::stop_token& stop) {
    const auto term = leadership_.term();
    if (!term) {
      const std::string why = leadership_.why_standby();
      if (std::exchange(standby_reason_, why) != why) log::info("standing by: {}", why);
    }
    if (term == term_) return;
    actuator_.reset();
    term_.reset();
    publisher_.standing_by();
    // Someone else has acted, or is about to. All that can be trusted is what the cluster says.
    if (options_.role() != ControllerRole::Observe) memory_ = {.up = std::move(memory_.up)};
    if (!term) return;

    if (options_.role() == ControllerRole::Scale) provider_->take_over(stop);
    if (options_.role() != ControllerRole::Observe) {
      actuator_.emplace(client_, provider_.get(), options_.policy, [this, term] { return leadership_.term() == term; });
    }
    term_ = term;
    standby_reason_.clear();
    log::info("leading");
  }

  void take_answers() {
    if (!actuator_) return;
    for (const Answer& answer : actuator_->take_answers()) {
      if (const auto* cloud = std::get_if<answer::Cloud>(&answer)) {
        memory_.cluster.answered(cloud->command, cloud->outcome, options_.policy.cluster, wall_now());
      } else if (const auto* removal = std::get_if<answer::Removed>(&answer)) {
        record_result(removal->order, removal->result, memory_, options_.policy, wall_now());
      }
      publisher_.answered(answer);
    }
  }

  // In the order in which they need one another. The Lease is handed back only when all work has ended.
  ControllerOptions options_;
  Bulletin bulletin_;
  Metrics metrics_;
  kube::Client client_;
  Leadership leadership_;
  Watches watches_;
  Publisher publisher_;
  std::optional<PriorityWatch> priorities_;
  std::unique_ptr<Provider> provider_;
  std::optional<Actuator> actuator_;  // while we lead, unless we only observe

  Memory memory_;
  std::optional<Leadership::Term> term_;
  std::string standby_reason_;
  Steady::time_point complained_;
};

}  // namespace

void run_controller(const kube::Config& config, ControllerOptions options, const std::stop_token& stop) {
  Controller{config, std::move(options)}.run(stop);
}

}  // namespace stepdown
