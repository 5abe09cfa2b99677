#include "controller/priorities.hpp"

#include "core/model/error.hpp"
#include "io/codec/group_ranking.hpp"

namespace stepdown {

PriorityWatch::PriorityWatch(const kube::Client& client, std::string ns)
    : ns_(std::move(ns)),
      cache_(client,
             kube::resources::kConfigMaps.in(ns_).with_fields(fmt::format("metadata.name={}", kPrioritiesConfigMap)),
             [](Json config_map) { return config_map["data"][kPrioritiesKey].text(); }) {}

std::optional<kube::Event> PriorityWatch::update(GroupPriorities& priorities) {
  const auto text = cache_.find(ns_, kPrioritiesConfigMap);
  if (std::exchange(read_, text) == text) return std::nullopt;
  priorities = {};
  try {
    if (text) priorities = parse_group_priorities(*text);
    return std::nullopt;
  } catch (const Error& error) {
    return kube::Event{{"ConfigMap", ns_, std::string{kPrioritiesConfigMap}},
                       kube::EventType::Warning,
                       "PriorityConfigMapInvalid",
                       error.what()};
  }
}

}  // namespace stepdown
