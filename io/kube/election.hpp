#pragma once

// Leader election by Lease, compatible with client-go's. No timestamp in a Lease is compared with our clock: a Lease
// is live until its duration has passed since we last saw it change.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "io/kube/client.hpp"

namespace stepdown::kube {

// The host's name and a random suffix.
[[nodiscard]] std::string unique_identity();

// The lease duration must exceed the renew deadline, and that 1.2 retry periods.
struct LeaseOptions {
  std::string ns;
  std::string name;
  std::string identity;
  Duration lease_duration = 15s;
  Duration renew_deadline = 10s;
  Duration retry_period = 2s;
};

// Campaigns on a thread of its own, and again after a loss. Give it a Client of its own, so that no rate limit holds
// up a renewal. Stop all work before destroying it: that hands the Lease back.
class Election {
 public:
  Election(const Client& client, LeaseOptions options);
  ~Election();

  // Whether a renewal that began within the deadline has succeeded. Nothing else fences a write, so ask before each.
  [[nodiscard]] bool still_leading() const;
  // How many times we have become the leader. When it changes, another may have acted in between.
  [[nodiscard]] std::uint64_t term() const;
  // The holder when the Lease was last read.
  [[nodiscard]] std::string holder() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Reads someone else's Lease every retry period, on a thread of its own, and never writes it.
class LeaseObserver {
 public:
  LeaseObserver(const Client& client, LeaseOptions options);
  ~LeaseObserver();

  // Nothing if the Lease is absent, free, expired or held under our identity. Otherwise a line that says who holds
  // it, or that it has not been read within the renew deadline and why.
  [[nodiscard]] std::optional<std::string> rival() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stepdown::kube
