#include "core/sizing/policy.hpp"

#include <algorithm>
#include <set>

namespace stepdown::sizing {

std::string_view name(Mode mode) {
  switch (mode) {
    case Mode::Share: return "share";
    case Mode::Peak: return "peak";
    case Mode::Off: return "off";
    case Mode::Measured: return "measured";
  }
  return {};
}

std::optional<Mode> parse_mode(std::string_view text) {
  const auto* mode = std::ranges::find(kModes, text, [](Mode each) { return name(each); });
  return mode != kModes.end() ? std::optional{*mode} : std::nullopt;
}

std::string_view name(Rule rule) {
  switch (rule) {
    case Rule::Share: return "share";
    case Rule::Admissible: return "admissible";
    case Rule::Repair: return "repair";
    case Rule::Peak: return "peak";
    case Rule::Init: return "init";
    case Rule::Measured: return "measured";
    case Rule::Trim: return "trim";
  }
  return {};
}

std::vector<bool> Policy::steps_of(const Submission& pod) const {
  std::set<std::string_view> in_turn;
  for (const Symbol& container : pod.work.in_turn) {
    if (!container.str().starts_with(step_prefix)) in_turn.insert(container.str());
  }
  std::vector<bool> steps;
  for (const Container& container : pod.spec.containers) {
    steps.push_back(container.name.starts_with(step_prefix) || in_turn.contains(container.name));
  }
  return steps;
}

bool Policy::has_named_steps(const Submission& pod) const {
  return pod.work.engine == Engine::Tekton || std::ranges::any_of(pod.spec.containers, [&](const Container& each) {
           return each.name.starts_with(step_prefix);
         });
}

}  // namespace stepdown::sizing
