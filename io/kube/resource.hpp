#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace stepdown::kube {

// Far above what etcd stores, so only a garbled reply reaches it.
inline constexpr std::size_t kMaxObjectBytes = std::size_t{32} << 20;

enum class Freshness : std::uint8_t {
  Latest,
  // From the server's watch cache, which may lag, and which gives one page of any length. That spares etcd a read of
  // every object, even those that a selector leaves out.
  Cached,
};

// A collection of the API, perhaps narrowed: Resource{"apps/v1", "daemonsets"}, Resource{"v1", "pods"}.in("ci").
struct Resource {
  std::string api_version;
  std::string plural;
  std::string ns;  // empty: every namespace, or none
  std::string field_selector;
  std::string label_selector;
  bool optional = false;  // a Cache of it does without it while it is not served, or we may not read it
  // How a Cache of it gets its first list. The watch then brings that up to date.
  Freshness first_list = Freshness::Latest;

  [[nodiscard]] Resource as_optional() const;
  [[nodiscard]] Resource with_cached_first_list() const;
  [[nodiscard]] Resource in(std::string name_space) const;
  [[nodiscard]] Resource with_fields(std::string selector) const;
  [[nodiscard]] Resource with_labels(std::string selector) const;

  // These escape the names, and leave out the selectors.
  [[nodiscard]] std::string path() const;
  [[nodiscard]] std::string path(std::string_view name, std::string_view subresource = {}) const;
};

namespace resources {
inline const Resource kConfigMaps{"v1", "configmaps"};
inline const Resource kEvents{"v1", "events"};
inline const Resource kLeases{"coordination.k8s.io/v1", "leases"};
inline const Resource kLimitRanges{"v1", "limitranges"};
inline const Resource kNamespaces{"v1", "namespaces"};
inline const Resource kNodes{"v1", "nodes"};
inline const Resource kPodMetrics{"metrics.k8s.io/v1beta1", "pods"};
inline const Resource kPods{"v1", "pods"};
inline const Resource kResourceQuotas{"v1", "resourcequotas"};
inline const Resource kTaskRuns{"tekton.dev/v1", "taskruns"};
// A finished pod holds nothing, and on a CI cluster most pods are finished.
inline const Resource kUnfinishedPods = kPods.with_fields("status.phase!=Succeeded,status.phase!=Failed");
}  // namespace resources

}  // namespace stepdown::kube
