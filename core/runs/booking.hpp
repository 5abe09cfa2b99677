#pragma once

// How much room an anchor books for its run.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/model/node.hpp"
#include "core/model/pod.hpp"
#include "core/profiles/profile.hpp"

namespace stepdown {

// What is known of a run's demand, surest first.
struct DemandSources {
  StatedDemand stated;
  std::optional<DeclaredDemand> declared;
  std::optional<RunRecord> learned;
};

enum class BookingBasis : std::uint8_t { Annotation, Spec, Profile, Default };

[[nodiscard]] std::string_view name_of(BookingBasis basis);

struct Booking {
  Compute amount;  // with the anchor's own request
  BookingBasis basis = BookingBasis::Default;
  bool too_large = false;  // no node has the room that the run must have, so it books all that one has
};

// Tekton's tasks wait for room. Other engines' followers may be refused by the kubelet, which fails their run.
[[nodiscard]] bool followers_can_wait(const Pod& anchor);

// Whether the pod may use such a node, and its own request fits.
[[nodiscard]] bool suits_shape(const Pod& pod, const Node& shape);

// Never more than `room`, the most that a node can give.
[[nodiscard]] Booking booking_within(const Compute& room, const Pod& anchor, const DemandSources& sources);

// For the best of the shapes that suit the anchor. Nothing if none does: its nodes are not ours to provide.
[[nodiscard]] std::optional<Booking> booking_among(std::span<const Node> shapes, const Pod& anchor,
                                                   const DemandSources& sources);

// In place of any that it has.
[[nodiscard]] PodPtr with_booking(const Pod& anchor, const Compute& amount);

// Whether the webhook may add a booking: the pod is an anchor without one, that the default scheduler will place.
[[nodiscard]] bool may_book(const Pod& pod);

}  // namespace stepdown
