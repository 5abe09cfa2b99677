#pragma once

#include <optional>

#include "controller/options.hpp"
#include "io/kube/election.hpp"

namespace stepdown {

// Whether this replica is the one that acts. Any thread may ask.
class Leadership {
 public:
  // While it lasts no one else has acted, so what we remember holds.
  enum class Term : std::uint64_t {};

  Leadership(const kube::Config& config, const ControllerOptions& options);

  // Absent on a standby.
  [[nodiscard]] std::optional<Term> term() const;
  [[nodiscard]] std::string why_standby() const;

 private:
  kube::Client client_;  // its own, so that no rate limit holds up a renewal
  std::optional<kube::Election> election_;
  std::optional<kube::LeaseObserver> autoscaler_;
};

}  // namespace stepdown
