#pragma once

// Cluster API's objects, reduced to what scaling reads. v1beta1 and v1beta2 decode alike.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/cluster/group.hpp"
#include "core/model/objects.hpp"
#include "io/codec/json.hpp"

namespace stepdown::capi {

enum class Kind : std::uint8_t { MachineDeployment, MachineSet, MachinePool };
inline constexpr Kind kKinds[] = {Kind::MachineDeployment, Kind::MachineSet, Kind::MachinePool};

[[nodiscard]] std::string_view name_of(Kind kind);
[[nodiscard]] std::string plural_of(std::string_view kind);

// Names a MachineDeployment, MachineSet or MachinePool.
struct Ref {
  Kind kind{};
  std::string ns;
  std::string name;

  // "Kind/namespace/name", which is also its group's ID.
  [[nodiscard]] std::string str() const;
  auto operator<=>(const Ref&) const = default;
};

// The annotation delete-machine, which puts a Machine first in line when replicas fall. Any value does that.
enum class Mark : std::uint8_t { None, Ours, Foreign };
inline constexpr std::string_view kOurMark = "stepdown";

// What a group does with a Machine that bears that annotation. For a pool, that is up to its infrastructure provider.
enum class MarkEffect : std::uint8_t {
  GoesFirst,   // when replicas fall
  GoesAtOnce,  // whether they fall or not
  None,        // the cloud chooses which machine goes
};

struct Machine {
  std::string name;
  std::string uid;
  std::optional<Ref> owner;
  std::string provider_id;
  Symbol node;
  std::string version;  // of Kubernetes
  std::optional<std::string> failure;
  Mark mark = Mark::None;
  bool deleting = false;
  bool operator==(const Machine&) const = default;
};

// What is known of a node before there is one.
struct NodeTraits {
  ResourceList capacity;
  Labels labels;
  std::vector<Taint> taints;
  bool states_taints = false;
  bool operator==(const NodeTraits&) const = default;
};

struct TemplateRef {
  std::string api_group;
  std::string version;  // empty: whichever serves the kind
  std::string kind;
  std::string ns;
  std::string name;
  auto operator<=>(const TemplateRef&) const = default;
};

// Anything that has replicas.
struct Scalable {
  Ref ref;
  std::optional<Ref> owner;
  std::string cluster;
  Labels labels;
  std::string machine_selector;
  int replicas = 0;
  int min = 0;
  int max = 0;                    // 0: not ours to scale
  bool paused = false;            // by the annotation; spec.paused stops only rollouts
  bool replicas_managed = false;  // something outside Cluster API overwrites them
  std::string topology_name;      // in its Cluster's spec.topology
  MarkEffect mark_effect = MarkEffect::GoesFirst;
  bool deleting = false;
  std::vector<std::string> provider_ids;  // a pool's
  GroupOptions options;
  NodeTraits traits;
  std::optional<TemplateRef> machine_template;
  std::string version;              // of Kubernetes, for new Machines
  std::string fault;                // what is wrong with its annotations
  bool shrinks_oldest_set = false;  // a MachineDeployment's decrement goes to the oldest of its outdated MachineSets
  Time created;
  int revision = 0;  // a MachineDeployment's current MachineSet has the highest
  bool operator==(const Scalable&) const = default;
};

struct Cluster {
  bool paused = false;
  std::set<std::pair<Kind, std::string>> fixed_replicas;  // the topology's groups for which it states replicas
};

// By namespace and name.
using Clusters = std::map<std::pair<std::string, std::string>, Cluster>;

struct Inventory {
  All<Scalable> scalables;
  All<Machine> machines;
  Clusters clusters;  // those that we may read
};

// `api_group` is also the prefix of most annotations.
[[nodiscard]] Machine decode_machine(Json object, std::string_view api_group);
[[nodiscard]] Scalable decode_scalable(Json object, Kind kind, std::string_view api_group);
[[nodiscard]] Cluster decode_cluster(Json object, std::string_view api_group);
[[nodiscard]] NodeTraits decode_machine_template(Json object);

[[nodiscard]] std::string mark_annotation(std::string_view api_group);

}  // namespace stepdown::capi
