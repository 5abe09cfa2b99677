#pragma once

#include <span>
#include <string>

#include "core/runs/booking.hpp"
#include "core/sizing/size.hpp"
#include "io/codec/json.hpp"

namespace stepdown::webhook {

inline constexpr std::string_view kPreferredTerms = "preferredDuringSchedulingIgnoredDuringExecution";

// The RFC 6902 patch that makes the sizing's changes to `pod`, annotates it, and adds the booking and a
// preference for these tiers of hosts. Empty if there is nothing to change.
// A patch that does not apply fails the pod's creation even under failurePolicy: Ignore, so it adds what is missing.
[[nodiscard]] std::string json_patch(Json pod, const sizing::Sizing& sizing, const std::optional<Booking>& booking,
                                     std::span<const std::vector<Symbol>> preferred);

// The text as a JSON value, quotes included.
[[nodiscard]] std::string json_string(std::string_view text);

}  // namespace stepdown::webhook
