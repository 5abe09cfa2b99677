#pragma once

#include <vector>

#include <absl/container/inlined_vector.h>

#include "core/model/objects.hpp"
#include "core/runs/memory.hpp"

namespace stepdown {

enum class BookingBasis : std::uint8_t { Annotation, Spec, Profile, Default };

inline constexpr std::array kBookingBases{BookingBasis::Annotation, BookingBasis::Spec, BookingBasis::Profile,
                                          BookingBasis::Default};

[[nodiscard]] std::string_view name_of(BookingBasis basis);

// The room that a run's followers get on their anchor's node from now on, those that exist included.
struct Booking {
  Resources amount;
  Resources least;  // with less, the run could not go on
  Resources peak;   // above `amount` where followers can wait for one another
  BookingBasis basis = BookingBasis::Default;
  bool more_to_come = false;  // a follower may yet be made
  bool awaits_spec = false;
  std::string fault;  // in what its author wrote, which has been left out

  [[nodiscard]] bool is_guess() const { return basis == BookingBasis::Default; }
};

// An anchor, and its followers of this moment.
struct Run {
  const Pod* anchor = nullptr;
  absl::InlinedVector<const Pod*, 2> followers;
  RunMemory* memory = nullptr;
  Demand live;  // of the followers, without those that no node could hold
  Booking booking;

  // The scheduler keeps Tekton's tasks and Woodpecker's steps waiting for room. Other followers may name their node,
  // and then a kubelet that has no room refuses them, which fails their run.
  [[nodiscard]] bool followers_can_wait() const { return anchor->work->placeholder || anchor->work->may_lead; }
};

// One for each unfinished anchor, each with its entry in the memory, which this brings up to date.
[[nodiscard]] std::vector<Run> find_runs(const Objects& objects, RunsMemory& memory, Duration scan_interval, Time now);

}  // namespace stepdown
