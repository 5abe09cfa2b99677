#pragma once

#include <array>
#include <string>

#include "core/model/resources.hpp"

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
  bool operator==(const Booking&) const = default;
};

}  // namespace stepdown
