#pragma once

// Why a pod cannot run on a node. Each reason carries its evidence and names no node, so that nodes group by it.

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/model/placement.hpp"
#include "core/model/quantity.hpp"

namespace stepdown {
namespace filter {

struct Cordoned {
  auto operator<=>(const Cordoned&) const = default;
};

struct UntoleratedTaint {
  Taint taint;
  auto operator<=>(const UntoleratedTaint&) const = default;
};

// This and the next are about spec.nodeSelector.
struct MissingLabel {
  Symbol label;
  Symbol required;
  auto operator<=>(const MissingLabel&) const = default;
};

struct UnmatchedLabel {
  Symbol label;
  Symbol required;
  Symbol actual;
  auto operator<=>(const UnmatchedLabel&) const = default;
};

// No term of the required node affinity matches.
struct UnmatchedNodeSelector {
  std::vector<Requirement> unmet;  // the first of each term
  auto operator<=>(const UnmatchedNodeSelector&) const = default;
};

struct InsufficientResources {
  Symbol resource;
  Quantity required;
  Quantity available;
  bool even_if_empty = false;  // then `available` is all that the node has
  auto operator<=>(const InsufficientResources&) const = default;
};

struct HostPortInUse {
  HostPort port;
  auto operator<=>(const HostPortInUse&) const = default;
};

struct UnmatchedPodAffinity {
  PodAffinityTerm term;
  auto operator<=>(const UnmatchedPodAffinity&) const = default;
};

// The pod's own term.
struct PodAntiAffinityConflict {
  PodAffinityTerm term;
  auto operator<=>(const PodAntiAffinityConflict&) const = default;
};

// The term of a pod that is there already.
struct RepelledByPod {
  PodAffinityTerm term;
  auto operator<=>(const RepelledByPod&) const = default;
};

struct MissingTopologyLabel {
  Symbol label;
  auto operator<=>(const MissingTopologyLabel&) const = default;
};

struct TopologySkew {
  Symbol label;
  std::int32_t skew = 0;
  std::int32_t max_skew = 0;
  auto operator<=>(const TopologySkew&) const = default;
};

struct UnusableClaim {
  enum class Problem : std::uint8_t { Missing, Terminating, Lost, NotOwned, Unbound, VolumeMissing };
  Symbol claim;
  Problem problem = Problem::Missing;
  auto operator<=>(const UnusableClaim&) const = default;
};

// A ReadWriteOncePod claim.
struct ClaimInUse {
  Symbol claim;
  auto operator<=>(const ClaimInUse&) const = default;
};

// A disk that the pod names directly, with no claim.
struct DiskInUse {
  Symbol disk;
  auto operator<=>(const DiskInUse&) const = default;
};

// By the volume's node affinity, or its zone and region labels.
struct UnreachableVolume {
  Symbol claim;
  Symbol volume;
  std::vector<Requirement> unmet;
  auto operator<=>(const UnreachableVolume&) const = default;
};

// A claim that binds late can neither find a volume here nor have one made.
struct NoVolumeToBind {
  Symbol claim;
  Symbol storage_class;
  auto operator<=>(const NoVolumeToBind&) const = default;
};

// By the CSIStorageCapacities of the claim's class.
struct InsufficientStorage {
  Symbol claim;
  Symbol storage_class;
  Quantity required;
  Quantity available;
  auto operator<=>(const InsufficientStorage&) const = default;
};

struct AttachLimitReached {
  Symbol driver;
  std::int32_t limit = 0;
  auto operator<=>(const AttachLimitReached&) const = default;
};

struct InvalidSelector {
  std::string fault;
  auto operator<=>(const InvalidSelector&) const = default;
};

// We cannot tell where the pod fits, so we promise no node.
struct Unmodelled {
  Symbol what;
  auto operator<=>(const Unmodelled&) const = default;
};

}  // namespace filter

using FilterFailure =
    std::variant<filter::Cordoned, filter::UntoleratedTaint, filter::MissingLabel, filter::UnmatchedLabel,
                 filter::UnmatchedNodeSelector, filter::InsufficientResources, filter::HostPortInUse,
                 filter::UnmatchedPodAffinity, filter::PodAntiAffinityConflict, filter::RepelledByPod,
                 filter::MissingTopologyLabel, filter::TopologySkew, filter::UnusableClaim, filter::ClaimInUse,
                 filter::DiskInUse, filter::UnreachableVolume, filter::NoVolumeToBind, filter::InsufficientStorage,
                 filter::AttachLimitReached, filter::InvalidSelector, filter::Unmodelled>;

// The name of its struct: "UntoleratedTaint".
[[nodiscard]] std::string_view type_name(const FilterFailure& failure);
// One clause, in lower case and with no full stop: "the pod does not tolerate the taint spot:NoSchedule".
[[nodiscard]] std::string sentence(const FilterFailure& failure);
// What an operator can do about it, in the same form.
[[nodiscard]] std::string_view cure(const FilterFailure& failure);

struct FilterFailureHash {
  std::size_t operator()(const FilterFailure& failure) const;
};

}  // namespace stepdown
