#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "controller/providers/clusterapi/management.hpp"
#include "controller/providers/clusterapi/steps.hpp"
#include "io/os/clock.hpp"

namespace stepdown::capi {

// Makes every write to Cluster API, one command at a time for each group. Safe to use from any thread.
class Scaler {
 public:
  Scaler(const Management& management, std::function<bool()> may_write)
      : management_(management), may_write_(std::move(may_write)) {}

  [[nodiscard]] Outcome resize(const Ref& group, const Resize& resize, const std::stop_token& stop);
  [[nodiscard]] Outcome remove(const Ref& group, const DeleteInstance& deletion, Registration as_seen,
                               const std::stop_token& stop);
  // Lifts our stale marks, unless a decrement may still be on its way. Throws Error.
  void tidy(const Ref& group, const std::stop_token& stop);

 private:
  struct Turn {
    std::mutex mutex;
    Steady::time_point in_doubt_until;
  };
  using Judge = std::function<Step(const Fleet& fleet, bool outcome_unknown)>;

  Turn& turn_of(const Ref& group);
  Outcome pursue(const Ref& group, const Judge& judge, Duration patience, const std::stop_token& stop);
  kube::Reply write(const Management::Reading& reading, const Write& change, bool& outcome_unknown,
                    const std::stop_token& stop) const;
  void check_may_write() const;
  void lift_mark(const Machine& machine, const std::stop_token& stop) const;

  const Management& management_;
  std::function<bool()> may_write_;
  std::mutex turns_mutex_;
  std::map<Ref, Turn> turns_;
};

}  // namespace stepdown::capi
