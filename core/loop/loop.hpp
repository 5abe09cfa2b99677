#pragma once

// The whole controller as a state machine, with no thread, socket or clock. The controller runs it against the API
// server and a cloud, and the simulation against models of them.
//
//   scans, replies, timers, leadership, shutdown ──▶ on(event, now) ──▶ calls, writes, reports

#include <cstdint>
#include <optional>

#include "core/loop/actions.hpp"
#include "core/loop/messages.hpp"
#include "core/loop/run_calls.hpp"

namespace stepdown {

// What the controller may change.
enum class ControllerRole : std::uint8_t {
  Observe,  // no node; a dry run is this too
  Steer,    // the retiring taint
  Scale,    // nodes and node groups, in Cluster Autoscaler's place
};

class Loop {
 public:
  // It starts as a standby. `seed` decides between groups that are equally good.
  Loop(const Policy& policy, ControllerRole role, std::uint64_t seed);
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  // `now` never runs backward, and does not jump: see SteadyTime.
  [[nodiscard]] LoopEffects on(LoopEvent event, Time now);

  // When it wants event::Scanned, event::Looked and event::TimerDue. Each time may be past.
  [[nodiscard]] std::optional<Time> next_scan() const;
  [[nodiscard]] std::optional<Time> next_look() const;
  [[nodiscard]] std::optional<Time> next_timer() const { return actions_ ? actions_->next_timer() : std::nullopt; }
  // Whether it has been told to shut down, and has given back every node that it can.
  [[nodiscard]] bool finished() const { return shutting_down_ && (!actions_ || actions_->idle()); }

  [[nodiscard]] const Memory& memory() const { return memory_; }

 private:
  void scan(Snapshot snapshot, Time now);
  void look(const Objects& objects, Time now);
  void place(const RunsPlan& runs, Time now);
  void look_at(Time time) { look_at_ = std::min(time, look_at_.value_or(Time::max())); }
  void replied(const event::Replied& replied, Time now);
  void start_leading();
  void stop_leading(Time now);

  Policy policy_;
  ControllerRole role_;
  Memory memory_;  // a standby keeps it up too, and so takes over with all that it has seen
  LoopEffects effects_;
  std::uint64_t last_call_id_ = 0;
  std::optional<Actions> actions_;     // while we lead, unless we only observe
  std::optional<RunCalls> run_calls_;  // likewise, until we shut down
  std::shared_ptr<const Report> latest_;
  std::optional<Time> last_scan_;
  Time last_look_;  // a scan is a look too
  std::optional<Time> look_at_;
  bool has_runs_ = false;  // these two as of the last look
  bool has_waiting_pods_ = false;
  bool leads_ = false;
  bool pod_waits_ = false;
  bool shutting_down_ = false;
};

}  // namespace stepdown
