#include "controller/reporting/replacement_events.hpp"

#include <utility>

namespace stepdown {
namespace {

constexpr const char* kReplacementWaits = "ReplacementWaits";
constexpr const char* kReplacementBlocked = "ReplacementBlocked";
constexpr const char* kReplacing = "Replacing";
constexpr const char* kEmptied = "Emptied";

}  // namespace

kube::Event replacement_event(const NodeVerdict& judged) {
  const Departure& planned = judged.departure.value();
  kube::Event event{
      {"Node", "", judged.node->name.str(), judged.node->uid}, kube::EventType::Normal, kReplacing, sentence(planned)};
  if (std::holds_alternative<departure::Blocked>(planned.stage)) {
    event.type = kube::EventType::Warning;
    event.reason = kReplacementBlocked;
  } else if (std::holds_alternative<departure::Emptied>(planned.stage)) {
    event.reason = kEmptied;
  } else if (!planned.since()) {
    event.reason = kReplacementWaits;
  } else if (const auto* stays = judged.as<verdict::Unremovable>()) {
    event.message += "; for now " + sentence(stays->why, judged);
  }
  return event;
}

bool ReplacementNews::has_begun() const { return reason == kReplacing || is_emptied(); }
bool ReplacementNews::is_emptied() const { return reason == kEmptied; }

std::map<std::string, ReplacementNews> read_replacement_news(const kube::Client& client) {
  std::map<std::string, ReplacementNews> news;
  std::map<std::string, std::pair<std::string, std::string>> newest;
  const auto note = [&](Json event) {
    const std::string reason = event["reason"].text();
    if (reason != kReplacementWaits && reason != kReplacementBlocked && reason != kReplacing && reason != kEmptied) {
      return;
    }
    const std::string uid = event["involvedObject"]["uid"].text();
    // Within one second, an event's name holds its order.
    std::pair order{event["lastTimestamp"].text(), event["metadata"]["name"].text()};
    if (order < newest[uid]) return;
    newest[uid] = std::move(order);
    news[uid] = {reason, event["message"].text()};
  };
  try {
    client.list(kube::resources::kEvents.in("default").with_fields("involvedObject.kind=Node"), note);
  } catch (const kube::StatusError& error) {
    if (error.status != 403) throw;
  }
  return news;
}

}  // namespace stepdown
