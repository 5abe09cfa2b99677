#include "core/model/booking.hpp"

namespace stepdown {

std::string_view name_of(BookingBasis basis) {
  switch (basis) {
    case BookingBasis::Annotation: return "annotation";
    case BookingBasis::Spec: return "spec";
    case BookingBasis::Profile: return "profile";
    case BookingBasis::Default: break;
  }
  return "default";
}

}  // namespace stepdown
