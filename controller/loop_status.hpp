#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "controller/options.hpp"
#include "io/metrics/metrics.hpp"
#include "io/net/server.hpp"
#include "io/os/clock.hpp"

namespace stepdown {

// How the passes are going, for the threads that serve the probes and /status.
class LoopStatus {
 public:
  void passed(std::shared_ptr<const Report> report);
  void could_not_pass(std::string fault);
  [[nodiscard]] Duration since_last_pass() const { return since(read().succeeded); }

  // The server must not outlive this object.
  [[nodiscard]] net::Server serve(const ControllerOptions& options, const Metrics& metrics) const;

 private:
  struct State {
    std::shared_ptr<const Report> report;
    std::string fault = "starting";  // why the last pass did not take place
    Steady::time_point attempted = Steady::now();
    Steady::time_point succeeded = Steady::now();
  };

  [[nodiscard]] State read() const;

  mutable std::mutex mutex_;
  State state_;
};

}  // namespace stepdown
