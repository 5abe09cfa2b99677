#pragma once

// Why a node leaves, and how far that has got.

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "core/model/time.hpp"

namespace stepdown {

// The most urgent first. A node leaves for any cause but the last even if another must be bought in its place.
enum class DepartureCause : std::uint8_t { Interrupted, Sick, Requested, Drifted, Expired, Spare };

namespace departure {
struct Queued {
  int limit = 0;  // so many of its group are under way
};
struct Postponed {  // for a reason that passes by itself
  std::string why;
};
struct Blocked {  // until someone acts
  std::string why;
};
struct UnderWay {
  Time since;
  std::optional<std::string> no_new_node;  // why none is bought, though one is needed
};
struct Emptied {  // and its removal is up to another autoscaler
  Time since;
};
}  // namespace departure

using DepartureStage =
    std::variant<departure::Queued, departure::Postponed, departure::Blocked, departure::UnderWay, departure::Emptied>;

struct Departure {
  DepartureCause cause = DepartureCause::Spare;
  std::string why;  // completes "being replaced"
  DepartureStage stage;
  bool is_sure = true;         // else the machine may well stay, and no room is bought ahead for its builds
  bool bars_new_pods = false;  // else they are only steered away

  [[nodiscard]] bool is_forced() const { return cause != DepartureCause::Spare; }
  // When new pods began to be steered off the node, if they are.
  [[nodiscard]] std::optional<Time> since() const;
};

[[nodiscard]] std::string_view name_of(DepartureCause cause);
[[nodiscard]] std::string_view name_of(const DepartureStage& stage);
// Of a forced one: its cause and its stage, in lower case and with no full stop.
[[nodiscard]] std::string sentence(const Departure& departure);

}  // namespace stepdown
