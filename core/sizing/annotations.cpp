#include "core/sizing/annotations.hpp"

#include <iterator>

#include <fmt/compile.h>

namespace stepdown::sizing {
namespace {

constexpr std::size_t kMaxAnnotationBytes = 256 << 10;  // the API server's limit on all keys and values

// Of the mode and the amounts that it sizes. FNV-1a, so that every replica and release agrees on it.
std::string fingerprint(const Submission& pod, const PodContainers& spec, const Policy& policy) {
  const std::vector<bool> steps = policy.steps_of(pod);
  std::uint64_t hash = 0xcbf29ce484222325 ^ static_cast<std::uint64_t>(policy.mode);
  for (std::size_t i = 0; i < spec.containers.size(); ++i) {
    if (!steps[i] && policy.mode != Mode::Measured) continue;
    const Requirements& resources = spec.containers[i].resources;
    for (const Symbol& resource : kSizedResources) {
      for (const ResourceList* side : {&resources.requests, &resources.limits}) {
        hash = (hash ^ static_cast<std::uint64_t>(side->get(resource).to_millis())) * 0x100000001b3;
      }
    }
  }
  return fmt::format("#{:08x}", static_cast<std::uint32_t>(hash ^ (hash >> 32)));
}

// "share, admissible: pod requests cpu 4 to 1, memory 8Gi to 2Gi #1a2b3c4d"
std::string summary(const Sizing& sizing, const Submission& pod, const Policy& policy) {
  std::vector<std::string_view> rules;
  for (const Rule rule : kRules) {
    if (sizing.used(rule)) rules.push_back(name(rule));
  }
  const ResourceList before = pod_total(pod.spec, &Requirements::requests);
  std::vector<std::string> totals;
  for (const Symbol& resource : kSizedResources) {
    if (!sizing.given_back.contains(resource)) continue;
    totals.push_back(fmt::format(FMT_COMPILE("{} {} to {}"), resource.str(),
                                 format_amount(resource, before.get(resource)),
                                 format_amount(resource, before.get(resource) - sizing.given_back.get(resource))));
  }
  if (totals.empty()) totals.emplace_back("the same");
  return fmt::format("{}: pod requests {} {}", fmt::join(rules, ", "), fmt::join(totals, ", "),
                     fingerprint(pod, sizing.after, policy));
}

// decode_original_requests reads this back.
std::string list_of_changes(const Sizing& sizing) {
  std::string text;
  for (const Change& change : sizing.changes) {
    if (change.of_limit) continue;
    fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}{} {} {} to {}"), text.empty() ? "" : ", ",
                   (change.init ? sizing.after.init_containers : sizing.after.containers)[change.index].name,
                   change.resource.str(), format_amount(change.resource, change.before.value_or(Quantity{})),
                   format_amount(change.resource, change.after));
  }
  return text;
}

}  // namespace

void annotate(Sizing& sizing, const Submission& pod, const Policy& policy) {
  std::string sized = summary(sizing, pod, policy);
  std::string changed = list_of_changes(sizing);
  const std::size_t bytes = kSizedAnnotation.size() + sized.size() + kChangedAnnotation.size() + changed.size();
  if (pod.annotation_bytes + bytes > kMaxAnnotationBytes) return;
  sizing.annotation = std::move(sized);
  sizing.changed_requests = std::move(changed);
}

// An annotation that the author sent was copied from another pod, and says nothing of this one. But managedFields
// still lists it once we have overwritten it, so on a second call only the fingerprint shows that it is ours.
bool already_sized(const Submission& pod, const Policy& policy) {
  return pod.sized && (!pod.author_sent_sized || pod.sized->ends_with(fingerprint(pod, pod.spec, policy)));
}

bool overflows_annotations(const Submission& pod) {
  return pod.annotation_bytes <= kMaxAnnotationBytes &&
         pod.annotation_bytes + pod.own_annotation_bytes > kMaxAnnotationBytes;
}

}  // namespace stepdown::sizing
