#include "io/kube/election.hpp"

#include <mutex>
#include <thread>

#include <nlohmann/json.hpp>
#include <unistd.h>

#include "io/log/log.hpp"
#include "io/os/clock.hpp"
#include "io/os/uuid.hpp"

namespace stepdown::kube {
namespace {

using nlohmann::json;

// One call that hangs must leave time for another.
Duration call_limit(const LeaseOptions& options) { return options.renew_deadline / 2; }

// A Lease takes exactly six fractional digits.
std::string micro_time(Time time) {
  std::string text = format_time(time);
  return text.insert(text.size() - 1, fmt::format(".{:03}000", (time.time_since_epoch() % 1s).count()));
}

// A Lease as we last read or wrote it, and since when it has been like that.
class Observation {
 public:
  Observation(const Client& client, const LeaseOptions& options)
      : client_(client), leases_(resources::kLeases.in(options.ns)), name_(options.name) {}

  void read(const Call& call) {
    const auto asked_at = Steady::now();
    const Reply reply = client_.get(leases_.path(name_), call);
    if (reply.status != 404) reply.expect_ok("read the Lease " + title());
    remember(reply, asked_at);
  }

  // Throws StatusError if anybody has written since we read or wrote it.
  void write(const json& changes, const Call& call) {
    json lease = lease_;
    lease["spec"].update(changes);
    const auto asked_at = Steady::now();
    const Reply reply = exists_ ? client_.put(leases_.path(name_), lease.dump(), call)
                                : client_.post(leases_.path(), lease.dump(), call);
    reply.expect_ok("write the Lease " + title());
    remember(reply, asked_at);
  }

  [[nodiscard]] std::string title() const { return leases_.ns + "/" + name_; }
  [[nodiscard]] std::string holder() const { return lease_.at("spec").value("holderIdentity", ""); }
  [[nodiscard]] int next_transition() const { return exists_ ? lease_.at("spec").value("leaseTransitions", 0) + 1 : 0; }

  [[nodiscard]] bool live_under_other_than(const std::string& identity) const {
    const std::chrono::seconds duration{lease_.at("spec").value("leaseDurationSeconds", 0)};
    return !holder().empty() && holder() != identity && read_at_ < changed_at_ + duration;
  }

 private:
  void remember(const Reply& reply, Steady::time_point asked_at) {
    json lease{{"apiVersion", leases_.api_version}, {"kind", "Lease"}, {"metadata", {{"name", name_}}}};
    if (reply.ok()) lease = json::parse(JsonParser{}.parse(reply.body).dump());
    if (!lease["spec"].is_object()) lease["spec"] = json::object();
    if (lease["spec"] != lease_["spec"]) changed_at_ = Steady::now();
    lease_ = std::move(lease);
    exists_ = reply.ok();
    read_at_ = asked_at;
  }

  const Client& client_;
  Resource leases_;
  std::string name_;
  json lease_;
  bool exists_ = false;
  Steady::time_point changed_at_;
  Steady::time_point read_at_;
};

// Begins a step every retry period, so that a slow reply does not put off the next. A failure is logged when it
// differs from the last.
std::jthread repeat(const LeaseOptions& options, std::function<void(const Call&)> step) {
  return std::jthread{[options, run = std::move(step)](const std::stop_token& stop) {
    std::string last_fault;
    while (!stop.stop_requested()) {
      const auto start = Steady::now();
      std::string fault;
      try {
        run({stop, call_limit(options)});
      } catch (const std::exception& error) {
        fault = error.what();
      }
      if (!fault.empty() && fault != last_fault && !stop.stop_requested()) log::warn("{}", fault);
      last_fault = fault;
      const Duration period = options.retry_period - options.retry_period / 10 + jittered(options.retry_period / 10);
      sleep_for(stop, period - since(start));
    }
  }};
}

}  // namespace

std::string unique_identity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{}", host.data(), random_uuid());
}

struct Election::State {
  LeaseOptions options;
  Observation lease;
  std::mutex mutex;
  Steady::time_point leading_until;
  std::uint64_t term = 0;
  std::string holder;
  std::jthread thread;

  void campaign(const Call& call) {
    // As in client-go, the holder renews with one call. The resourceVersion makes it fail if anyone came between.
    if (holder == options.identity) {
      try {
        return acquire_or_renew(call);
      } catch (const StatusError& error) {
        log::debug("{}; reading it again", error.what());
      }
    }
    lease.read(call);
    if (lease.holder() != options.identity) follow(lease.holder());
    if (!lease.live_under_other_than(options.identity)) acquire_or_renew(call);
  }

  void acquire_or_renew(const Call& call) {
    const auto start = Steady::now();  // others count the lease duration from when they see this write, which is later
    const std::string now = micro_time(wall_now());
    json claim{{"holderIdentity", options.identity},
               {"leaseDurationSeconds", std::chrono::ceil<std::chrono::seconds>(options.lease_duration).count()},
               {"renewTime", now}};
    if (lease.holder() != options.identity) {
      claim.update({{"acquireTime", now}, {"leaseTransitions", lease.next_transition()}});
    }
    lease.write(claim, call);

    const std::scoped_lock lock{mutex};
    if (Steady::now() >= leading_until) {
      ++term;
      log::info("leading as {}, by the Lease {}", options.identity, lease.title());
    }
    holder = options.identity;
    leading_until = start + options.renew_deadline;
  }

  void follow(const std::string& other) {
    const std::scoped_lock lock{mutex};
    leading_until = {};
    if (std::exchange(holder, other) != other && !other.empty())
      log::info("{} holds the Lease {}", other, lease.title());
  }

  void release() {
    const Call call{.limit = call_limit(options)};
    lease.read(call);  // a renewal that was cancelled may have taken effect
    if (lease.holder() != options.identity) return;
    lease.write({{"holderIdentity", ""}, {"leaseDurationSeconds", 1}, {"renewTime", micro_time(wall_now())}}, call);
  }
};

Election::Election(const Client& client, LeaseOptions options)
    : state_(new State{options, Observation{client, options}}) {
  state_->thread = repeat(options, [state = state_.get()](const Call& call) { state->campaign(call); });
}

Election::~Election() {
  state_->thread = {};
  if (state_->holder != state_->options.identity) return;
  try {
    state_->release();
  } catch (const std::exception& error) {
    log::warn("leaving the Lease to expire: {}", error.what());
  }
}

bool Election::still_leading() const {
  const std::scoped_lock lock{state_->mutex};
  return Steady::now() < state_->leading_until;
}

std::uint64_t Election::term() const {
  const std::scoped_lock lock{state_->mutex};
  return state_->term;
}

std::string Election::holder() const {
  const std::scoped_lock lock{state_->mutex};
  return state_->holder;
}

struct LeaseObserver::State {
  LeaseOptions options;
  Observation lease;
  std::mutex mutex;
  Steady::time_point known_until;
  std::optional<std::string> rival;
  std::string fault = fmt::format("the Lease {} has not been read lately", lease.title());
  std::jthread thread;

  void look(const Call& call) {
    const auto start = Steady::now();
    try {
      lease.read(call);
    } catch (const Error& error) {
      const std::scoped_lock lock{mutex};
      fault = error.what();
      throw;
    }
    const std::scoped_lock lock{mutex};
    known_until = start + options.renew_deadline;
    rival.reset();
    if (lease.live_under_other_than(options.identity)) {
      rival = fmt::format("{} holds the Lease {}", lease.holder(), lease.title());
    }
  }
};

LeaseObserver::LeaseObserver(const Client& client, LeaseOptions options)
    : state_(new State{options, Observation{client, options}}) {
  state_->thread = repeat(options, [state = state_.get()](const Call& call) { state->look(call); });
}

LeaseObserver::~LeaseObserver() = default;

std::optional<std::string> LeaseObserver::rival() const {
  const std::scoped_lock lock{state_->mutex};
  return Steady::now() < state_->known_until ? state_->rival : state_->fault;
}

}  // namespace stepdown::kube
