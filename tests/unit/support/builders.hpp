#pragma once

// Nodes and pods for tests, in a line each:
//
//   const Objects objects = objects_of(a_node("a").cpu("4"), a_pod("web").cpu("1").on("a"), a_build("ci-1").on("a"));

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/objects.hpp"

namespace stepdown {

// The time at which tests take place.
inline constexpr Time kNow{1'800'000'000s};

class NodeBuilder {
 public:
  explicit NodeBuilder(const Symbol& name);

  // Both capacity and allocatable.
  NodeBuilder& has(const Symbol& resource, std::string_view amount);
  NodeBuilder& cpu(std::string_view amount) { return has(kCpu, amount); }
  NodeBuilder& memory(std::string_view amount) { return has(kMemory, amount); }
  NodeBuilder& label(const Symbol& key, const Symbol& value);
  NodeBuilder& annotation(const Symbol& key, const Symbol& value);
  // "key=value:NoSchedule"
  NodeBuilder& taint(std::string_view text);
  NodeBuilder& cordoned();
  // With the taint that Kubernetes adds.
  NodeBuilder& unready();
  // Since it was created, and since its readiness changed.
  NodeBuilder& aged(Duration age);
  NodeBuilder& with(const std::function<void(Node&)>& change);

  operator NodePtr() const;

 private:
  Node node_;
};

// Selectors are in kubectl's syntax: "app=web,tier in (a,b)". A term selects in the namespace that the pod has so far.
class PodBuilder {
 public:
  explicit PodBuilder(const std::string& name);

  PodBuilder& in(const Symbol& ns);
  // Running there.
  PodBuilder& on(const Symbol& node);
  PodBuilder& label(const Symbol& key, const Symbol& value);
  PodBuilder& annotation(const Symbol& key, const Symbol& value);
  PodBuilder& owner(const Symbol& kind, const Symbol& name);
  PodBuilder& ownerless();
  PodBuilder& aged(Duration age);

  PodBuilder& asks(const Symbol& resource, std::string_view amount);
  PodBuilder& cpu(std::string_view amount) { return asks(kCpu, amount); }
  PodBuilder& memory(std::string_view amount) { return asks(kMemory, amount); }
  PodBuilder& priority(std::int32_t value);
  PodBuilder& selects(const Symbol& key, const Symbol& value);
  // Each call adds a term.
  PodBuilder& node_affinity(std::string_view selector);
  // With no key, every taint.
  PodBuilder& tolerates(const Symbol& key = {});
  PodBuilder& host_port(std::int32_t port, const Symbol& ip = {});
  PodBuilder& near(std::string_view selector, const Symbol& topology_key = kHostnameLabel);
  PodBuilder& avoids(std::string_view selector, const Symbol& topology_key = kHostnameLabel);
  PodBuilder& spreads(std::string_view selector, const Symbol& topology_key, std::int32_t max_skew = 1);
  PodBuilder& claim(const Symbol& name);

  // With the gate that the webhook gives an anchor.
  PodBuilder& held();
  // As the annotation stepdown.dev/run-cpu does.
  PodBuilder& states(std::string_view cpu);

  PodBuilder& with(const std::function<void(Pod&)>& change);
  PodBuilder& with(const std::function<void(PodSpec&)>& change);
  PodBuilder& with(const std::function<void(PodTraits&)>& change);
  PodBuilder& with(const std::function<void(AnchorTraits&)>& change);
  PodBuilder& with(const std::function<void(NodeRules&)>& change);
  // Applied to what core/engines makes of the labels, annotations, owner and affinity.
  PodBuilder& with(const std::function<void(Work&)>& change);

  operator PodPtr() const;

 private:
  Pod pod_;
  Labels labels_;
  Labels annotations_;
  PodSpec spec_;
  NodeRules rules_;
  PodTraits traits_;
  AnchorTraits anchor_;
  std::vector<std::function<void(Work&)>> work_changes_;
};

// Ready for a day, with 4 cores, 16Gi, room for 110 pods and its hostname label. Its provider ID is "test://NAME".
[[nodiscard]] NodeBuilder a_node(const Symbol& name);
// An hour old, of the ReplicaSet default/app, and asking for nothing. Until it is on a node, it is unschedulable.
[[nodiscard]] PodBuilder a_pod(const std::string& name);
// The same, but of a TaskRun and running to completion.
[[nodiscard]] PodBuilder a_build(const std::string& name);
// The same, but of the DaemonSet `set`, and tolerating every taint.
[[nodiscard]] PodBuilder a_daemon(const std::string& name, const Symbol& set = "agent");

void add(Objects& objects, NodePtr node);
void add(Objects& objects, PodPtr pod);
void add(Objects& objects, Namespace ns);
void add(Objects& objects, DisruptionBudget budget);
void add(Objects& objects, Workload workload);
void add(Objects& objects, Claim claim);
void add(Objects& objects, Volume volume);
void add(Objects& objects, StorageClass storage_class);
void add(Objects& objects, CsiNode csi_node);
void add(Objects& objects, CsiDriver csi_driver);
void add(Objects& objects, StorageCapacity capacity);
void add(Objects& objects, LimitRange range);
void add(Objects& objects, ResourceQuota quota);
void add(Objects& objects, tekton::PipelineRun run);

template <class... Things>
[[nodiscard]] Objects objects_of(const Things&... things) {
  Objects objects;
  (add(objects, things), ...);
  return objects;
}

}  // namespace stepdown
