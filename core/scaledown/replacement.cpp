#include "core/scaledown/replacement.hpp"

#include <fmt/format.h>

#include "core/model/overloaded.hpp"

namespace stepdown {

std::optional<Time> Replacement::since() const {
  if (const auto* under_way = std::get_if<replacement::UnderWay>(&stage)) return under_way->since;
  if (const auto* emptied = std::get_if<replacement::Emptied>(&stage)) return emptied->since;
  return std::nullopt;
}

std::string_view name_of(const ReplacementCause& cause) {
  return match(
      cause, [](const replace_because::Requested&) { return "requested"; },
      [](const replace_because::Drifted&) { return "drifted"; },
      [](const replace_because::Expired&) { return "expired"; });
}

std::string_view name_of(const ReplacementStage& stage) {
  return match(
      stage, [](const replacement::Queued&) { return "queued"; },
      [](const replacement::Postponed&) { return "postponed"; }, [](const replacement::Blocked&) { return "blocked"; },
      [](const replacement::UnderWay&) { return "underway"; }, [](const replacement::Emptied&) { return "emptied"; });
}

std::string sentence(const Replacement& replacement) {
  const std::string cause = match(
      replacement.cause, [](const replace_because::Requested&) { return std::string{"on request"}; },
      [](const replace_because::Drifted& drifted) { return "because " + drifted.how; },
      [](const replace_because::Expired& expired) {
        return "because it is older than " + format_duration(expired.max_age);
      });
  return match(
      replacement.stage,
      [&](const replacement::Queued& queued) {
        return fmt::format("to be replaced {}; it waits its turn, at {} at a time", cause, queued.limit);
      },
      [&](const replacement::Postponed& postponed) {
        return fmt::format("to be replaced {}, but not while {}", cause, postponed.why);
      },
      [&](const replacement::Blocked& blocked) { return fmt::format("to be replaced {}, but {}", cause, blocked.why); },
      [&](const replacement::UnderWay& under_way) {
        const std::string unmet = under_way.no_new_node ? ", with no new node: " + *under_way.no_new_node : "";
        return fmt::format("being replaced {}{}", cause, unmet);
      },
      [&](const replacement::Emptied&) {
        return fmt::format("emptied of builds {}; its removal is up to you or to the cluster's autoscaler", cause);
      });
}

}  // namespace stepdown
