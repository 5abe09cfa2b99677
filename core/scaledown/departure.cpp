#include "core/scaledown/departure.hpp"

#include <fmt/format.h>

#include "core/model/overloaded.hpp"

namespace stepdown {

std::optional<Time> Departure::since() const {
  if (const auto* under_way = std::get_if<departure::UnderWay>(&stage)) return under_way->since;
  if (const auto* emptied = std::get_if<departure::Emptied>(&stage)) return emptied->since;
  return std::nullopt;
}

std::string_view name_of(DepartureCause cause) {
  switch (cause) {
    case DepartureCause::Interrupted: return "interrupted";
    case DepartureCause::Sick: return "sick";
    case DepartureCause::Requested: return "requested";
    case DepartureCause::Drifted: return "drifted";
    case DepartureCause::Expired: return "expired";
    case DepartureCause::Spare: break;
  }
  return "spare";
}

std::string_view name_of(const DepartureStage& stage) {
  return match(
      stage, [](const departure::Queued&) { return "queued"; }, [](const departure::Postponed&) { return "postponed"; },
      [](const departure::Blocked&) { return "blocked"; }, [](const departure::UnderWay&) { return "underway"; },
      [](const departure::Emptied&) { return "emptied"; });
}

std::string sentence(const Departure& departure) {
  const std::string& cause = departure.why;
  return match(
      departure.stage,
      [&](const departure::Queued& queued) {
        return fmt::format("to be replaced {}; it waits its turn, at {} at a time", cause, queued.limit);
      },
      [&](const departure::Postponed& postponed) {
        return fmt::format("to be replaced {}, but not while {}", cause, postponed.why);
      },
      [&](const departure::Blocked& blocked) { return fmt::format("to be replaced {}, but {}", cause, blocked.why); },
      [&](const departure::UnderWay& under_way) {
        const std::string unmet = under_way.no_new_node ? ", with no new node: " + *under_way.no_new_node : "";
        return fmt::format("being replaced {}{}", cause, unmet);
      },
      [&](const departure::Emptied&) {
        return fmt::format("emptied of builds {}; its removal is up to you or to the cluster's autoscaler", cause);
      });
}

}  // namespace stepdown
