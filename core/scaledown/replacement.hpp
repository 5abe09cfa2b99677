#pragma once

// Why a node is to be replaced, and how far that has got. core/replace decides both.

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "core/model/time.hpp"

namespace stepdown {

namespace replace_because {
struct Requested {};
struct Drifted {
  std::string how;  // a clause from the provider
};
struct Expired {
  Duration max_age{};
};
}  // namespace replace_because

// The most urgent first.
using ReplacementCause = std::variant<replace_because::Requested, replace_because::Drifted, replace_because::Expired>;

namespace replacement {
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
}  // namespace replacement

using ReplacementStage = std::variant<replacement::Queued, replacement::Postponed, replacement::Blocked,
                                      replacement::UnderWay, replacement::Emptied>;

struct Replacement {
  ReplacementCause cause;
  ReplacementStage stage;

  // When new pods began to be steered off the node, if they are.
  [[nodiscard]] std::optional<Time> since() const;
};

[[nodiscard]] std::string_view name_of(const ReplacementCause& cause);
[[nodiscard]] std::string_view name_of(const ReplacementStage& stage);
// Its cause and its stage, in lower case and with no full stop.
[[nodiscard]] std::string sentence(const Replacement& replacement);

}  // namespace stepdown
