#include "core/fit/filter_failure.hpp"

#include <array>

#include "core/model/hash.hpp"
#include "core/model/resources.hpp"

namespace stepdown {
namespace {

using namespace filter;

struct Kind {
  std::string_view name;
  std::string_view cure;
};

// In the order of the variant.
constexpr auto kKinds = std::to_array<Kind>({
    {"Cordoned", "uncordon the node"},
    {"UntoleratedTaint", "add a toleration to the pod, or remove the taint"},
    {"MissingLabel", "label the nodes, or change the pod's nodeSelector"},
    {"UnmatchedLabel", "add nodes with that value, or change the pod's nodeSelector"},
    {"UnmatchedNodeSelector", "add nodes that match, or widen the pod's node affinity"},
    {"InsufficientResources", "lower the pod's request, or add a node with room for it"},
    {"HostPortInUse", "drop the hostPort, or add a node"},
    {"UnmatchedPodAffinity", "start the pods that it follows, or make the affinity preferred"},
    {"PodAntiAffinityConflict", "add a node in another domain, or make the anti-affinity preferred"},
    {"RepelledByPod", "add a node in another domain, or narrow the other pod's anti-affinity"},
    {"MissingTopologyLabel", "label the nodes, or change the topologyKey"},
    {"TopologySkew", "add room in the emptiest domain, raise maxSkew, or use ScheduleAnyway"},
    {"UnusableClaim", "see kubectl describe pvc; with -f, include claims, volumes and storage classes"},
    {"ClaimInUse", "wait for the other pod to end, or give this one its own claim"},
    {"DiskInUse", "wait for the other pod to end, or use a claim"},
    {"UnreachableVolume", "add room where the volume is"},
    {"NoVolumeToBind", "add a volume, or room within the class's allowedTopologies"},
    {"AttachLimitReached", "add a node, or use fewer volumes"},
    {"InvalidSelector", "correct the selector"},
    {"Unmodelled", "see the scheduler's events with kubectl describe pod"},
});
static_assert(kKinds.size() == std::variant_size_v<FilterFailure>);

std::string any_of(const std::vector<Requirement>& requirements) {
  std::string text;
  for (const Requirement& requirement : requirements) text += (text.empty() ? "" : " or ") + requirement.str();
  return text;
}

std::string pods_of(const PodAffinityTerm& term) {
  if (!term.selector) return "pod (the term has no selector)";
  return term.selector->requirements.empty() ? "pod" : fmt::format("pod with {}", term.selector->str());
}

std::string where(const PodAffinityTerm& term) {
  return term.topology_key.str() == "kubernetes.io/hostname" ? "on the node"
                                                             : fmt::format("in the node's {}", term.topology_key);
}

std::string say(const Cordoned&) { return "the node is cordoned"; }
std::string say(const UntoleratedTaint& m) {
  return fmt::format("the pod does not tolerate the taint {}", m.taint.str());
}
std::string say(const MissingLabel& m) {
  return fmt::format("the node has no label {}, and the pod requires \"{}\"", m.label, m.required);
}
std::string say(const UnmatchedLabel& m) {
  return fmt::format("the label {} is \"{}\", and the pod requires \"{}\"", m.label, m.actual, m.required);
}
std::string say(const UnmatchedNodeSelector& m) {
  if (m.unmet.empty()) return "the pod's node affinity is empty, and so matches no node";
  return fmt::format("the pod's node affinity requires {}", any_of(m.unmet));
}
std::string say(const InsufficientResources& m) {
  if (m.resource == kPods) return "the node holds as many pods as it may";
  const std::string available = format_amount(m.resource, m.available);
  return fmt::format("the pod requires {} {}, and {}", format_amount(m.resource, m.required), m.resource,
                     m.even_if_empty ? fmt::format("the whole node has {}", available)
                                     : fmt::format("no more than {} is free", available));
}
std::string say(const HostPortInUse& m) {
  return fmt::format("the host port {}{}{}/{} is in use", m.port.ip, m.port.ip.empty() ? "" : ":", m.port.port,
                     m.port.protocol);
}
std::string say(const UnmatchedPodAffinity& m) {
  return fmt::format("the pod's affinity finds no {} {}", pods_of(m.term), where(m.term));
}
std::string say(const PodAntiAffinityConflict& m) {
  return fmt::format("the pod's anti-affinity finds a {} {}", pods_of(m.term), where(m.term));
}
std::string say(const RepelledByPod& m) {
  return fmt::format("a pod {} has anti-affinity to any {}", where(m.term), pods_of(m.term));
}
std::string say(const MissingTopologyLabel& m) {
  return fmt::format("the node has no label {}, which the pod uses as a topology key", m.label);
}
std::string say(const TopologySkew& m) {
  return fmt::format("the skew over {} would be {}, and the pod allows {}", m.label, m.skew, m.max_skew);
}
std::string say(const UnusableClaim& m) {
  constexpr std::array kProblems{"does not exist",      "is being deleted",
                                 "has lost its volume", "belongs to another pod",
                                 "is not bound yet",    "is bound to a volume that does not exist"};
  return fmt::format("the claim {} {}", m.claim, kProblems.at(static_cast<std::size_t>(m.problem)));
}
std::string say(const ClaimInUse& m) {
  return fmt::format("the claim {} is ReadWriteOncePod, and another pod uses it", m.claim);
}
std::string say(const DiskInUse& m) { return fmt::format("another pod on the node uses the disk {}", m.disk); }
std::string say(const UnreachableVolume& m) {
  return fmt::format("the volume {} of the claim {} {}", m.volume, m.claim,
                     m.unmet.empty() ? "matches no node" : "requires " + any_of(m.unmet));
}
std::string say(const NoVolumeToBind& m) {
  return fmt::format("the claim {} can get no volume of the class {} on the node", m.claim, m.storage_class);
}
std::string say(const AttachLimitReached& m) {
  return fmt::format("the pod's volumes would exceed the node's limit of {} for {}", m.limit, m.driver);
}
std::string say(const InvalidSelector& m) { return fmt::format("a selector of the pod is invalid: {}", m.fault); }
std::string say(const Unmodelled& m) { return fmt::format("stepdown cannot predict where the pod fits: {}", m.what); }

}  // namespace

std::string_view type_name(const FilterFailure& failure) { return kKinds.at(failure.index()).name; }
std::string_view cure(const FilterFailure& failure) { return kKinds.at(failure.index()).cure; }

std::string sentence(const FilterFailure& failure) {
  return std::visit([](const auto& reason) { return say(reason); }, failure);
}

std::size_t FilterFailureHash::operator()(const FilterFailure& failure) const { return Hash{}(failure); }

}  // namespace stepdown
