#include "core/sizing/size.hpp"

#include <algorithm>

namespace stepdown::sizing {
namespace {

const Symbol kModeKey = kSizingAnnotation;

// Of the mode and the steps' amounts. FNV-1a, so that every replica and release agrees on it.
std::string fingerprint(const PodContainers& pod, const Policy& policy) {
  std::uint64_t hash = 0xcbf29ce484222325 ^ static_cast<std::uint64_t>(policy.mode);
  for (const Container& container : pod.containers) {
    if (!policy.is_step(container)) continue;
    for (const Symbol& resource : kSizedResources) {
      for (const ResourceList* side : {&container.resources.requests, &container.resources.limits}) {
        hash = (hash ^ static_cast<std::uint64_t>(side->get(resource).to_millis())) * 0x100000001b3;
      }
    }
  }
  return fmt::format("#{:08x}", static_cast<std::uint32_t>(hash ^ (hash >> 32)));
}

// An annotation that the author sent was copied from another pod, and says nothing of this one. But managedFields
// still lists it once we have overwritten it, so on a second call only the fingerprint shows that it is ours.
bool already_sized(const Submission& pod, const Policy& policy) {
  return pod.sized && (!pod.author_sent_sized || pod.sized->ends_with(fingerprint(pod.spec, policy)));
}

std::string repair_warning(const Change& change, const Container& step) {
  return fmt::format(
      "{:.63}: {} {} raised from {} to {} to {}", step.name, change.resource, change.of_limit ? "limit" : "request",
      format_amount(change.resource, change.before.value_or(Quantity{})), format_amount(change.resource, change.after),
      change.of_limit ? "cover its request; the limit was a default" : "keep its default limit within the ratio");
}

// "share, admissible: pod requests cpu 4 to 1, memory 8Gi to 2Gi #1a2b3c4d"
void summarise(Sizing& sizing, const Submission& pod, const Policy& policy) {
  std::vector<std::string_view> rules;
  for (std::size_t i = 0; i < kRuleNames.size(); ++i) {
    if (sizing.used(static_cast<Rule>(i))) rules.push_back(kRuleNames[i]);
  }
  const ResourceList before = pod_total(pod.spec, &Requirements::requests);
  const ResourceList after = pod_total(sizing.after, &Requirements::requests);
  std::vector<std::string> totals;
  for (const Symbol& resource : kSizedResources) {
    if (before.get(resource) == after.get(resource)) continue;
    sizing.given_back[resource] = before.get(resource) - after.get(resource);
    totals.push_back(fmt::format("{} {} to {}", resource, format_amount(resource, before.get(resource)),
                                 format_amount(resource, after.get(resource))));
  }
  if (totals.empty()) totals.emplace_back("the same");
  sizing.annotation = fmt::format("{}: pod requests {} {}", fmt::join(rules, ", "), fmt::join(totals, ", "),
                                  fingerprint(sizing.after, policy));
  for (const Change& change : sizing.changes) {
    if (change.rule == Rule::Repair)
      sizing.warnings.push_back(repair_warning(change, pod.spec.containers[change.index]));
  }
}

Sizing apply_all_rules(const Submission& pod, const Limits& limits, const Policy& policy) {
  Sizing sizing{.outcome = Outcome::Sized, .after = pod.spec};
  for (const Symbol& resource : kSizedResources) {
    const std::vector<Change> changes = apply_rules(pod, limits, policy, resource, sizing.after);
    sizing.changes.insert(sizing.changes.end(), changes.begin(), changes.end());
  }
  if (sizing.changes.empty()) return {Outcome::Unchanged};
  // Unchanged, it is either admitted, or refused with a message about values that its author knows.
  if (const auto why = refusal(sizing.after, limits)) {
    return {Outcome::CannotSize, {"not sized, because it would be refused: " + *why}};
  }
  summarise(sizing, pod, policy);
  return sizing;
}

}  // namespace

bool Sizing::used(Rule rule) const { return std::ranges::count(changes, rule, &Change::rule) > 0; }

Sizing size(const Submission& pod, const Namespace* ns, const Limits& limits, Policy policy) {
  if (std::ranges::none_of(pod.spec.containers, [&](const Container& each) { return policy.is_step(each); })) {
    return {Outcome::NoSteps};
  }
  const std::string chosen = !pod.mode.empty() || ns == nullptr ? pod.mode : ns->annotations.get(kModeKey).str();
  if (!chosen.empty()) {
    const auto* mode = std::ranges::find(kModeNames, chosen);
    if (mode == kModeNames.end()) {
      return {Outcome::CannotSize,
              {fmt::format("not sized: {} on the {} is \"{:.20}\", not share, peak or off", kSizingAnnotation,
                           pod.mode.empty() ? "namespace" : "pod", chosen)}};
    }
    policy.mode = static_cast<Mode>(mode - kModeNames.begin());
  }
  if (policy.mode == Mode::Off) return {Outcome::Off};
  return already_sized(pod, policy) ? Sizing{Outcome::AlreadySized} : apply_all_rules(pod, limits, policy);
}

Qos qos_class(const PodContainers& pod) {
  std::vector<const Requirements*> all{&pod.pod_level};
  if (pod.pod_level == Requirements{}) {
    all.clear();
    for (const auto* list : {&pod.containers, &pod.init_containers}) {
      for (const Container& container : *list) all.push_back(&container.resources);
    }
  }
  bool any = false;
  bool guaranteed = true;
  for (const Requirements* resources : all) {
    for (const Symbol& resource : {kCpu, kMemory}) {
      const Quantity request = resources->requests.get(resource);
      const Quantity limit = resources->limits.get(resource);
      any = any || !request.is_zero() || !limit.is_zero();
      guaranteed = guaranteed && !limit.is_zero() && request == limit;
    }
  }
  if (!any) return Qos::BestEffort;
  return guaranteed ? Qos::Guaranteed : Qos::Burstable;
}

std::string_view name(Qos qos) {
  constexpr std::array<std::string_view, 3> kNames{"BestEffort", "Burstable", "Guaranteed"};
  return kNames.at(static_cast<std::size_t>(qos));
}

}  // namespace stepdown::sizing
