#include "core/fit/filter_failure.hpp"

#include "core/model/hash.hpp"
#include "core/model/resources.hpp"

namespace stepdown {
namespace {

using namespace filter;

struct Kind {
  std::string_view name;
  std::string_view cure;
};

Kind kind_of(const Cordoned&) { return {"Cordoned", "uncordon the node"}; }
Kind kind_of(const UntoleratedTaint&) {
  return {"UntoleratedTaint", "add a toleration to the pod, or remove the taint"};
}
Kind kind_of(const MissingLabel&) { return {"MissingLabel", "label the nodes, or change the pod's nodeSelector"}; }
Kind kind_of(const UnmatchedLabel&) {
  return {"UnmatchedLabel", "add nodes with that value, or change the pod's nodeSelector"};
}
Kind kind_of(const UnmatchedNodeSelector&) {
  return {"UnmatchedNodeSelector", "add nodes that match, or widen the pod's node affinity"};
}
Kind kind_of(const InsufficientResources&) {
  return {"InsufficientResources", "lower the pod's request, or add a node with room for it"};
}
Kind kind_of(const HostPortInUse&) { return {"HostPortInUse", "drop the hostPort, or add a node"}; }
Kind kind_of(const UnmatchedPodAffinity&) {
  return {"UnmatchedPodAffinity", "start the pods that it follows, or make the affinity preferred"};
}
Kind kind_of(const PodAntiAffinityConflict&) {
  return {"PodAntiAffinityConflict", "add a node in another domain, or make the anti-affinity preferred"};
}
Kind kind_of(const RepelledByPod&) {
  return {"RepelledByPod", "add a node in another domain, or narrow the other pod's anti-affinity"};
}
Kind kind_of(const MissingTopologyLabel&) {
  return {"MissingTopologyLabel", "label the nodes, or change the topologyKey"};
}
Kind kind_of(const TopologySkew&) {
  return {"TopologySkew", "add room in the emptiest domain, raise maxSkew, or use ScheduleAnyway"};
}
Kind kind_of(const UnusableClaim&) {
  return {"UnusableClaim", "see kubectl describe pvc; with -f, include claims, volumes and storage classes"};
}
Kind kind_of(const ClaimInUse&) {
  return {"ClaimInUse", "wait for the other pod to end, or give this one its own claim"};
}
Kind kind_of(const DiskInUse&) { return {"DiskInUse", "wait for the other pod to end, or use a claim"}; }
Kind kind_of(const UnreachableVolume&) { return {"UnreachableVolume", "add room where the volume is"}; }
Kind kind_of(const NoVolumeToBind&) {
  return {"NoVolumeToBind", "add a volume, or room within the class's allowedTopologies"};
}
Kind kind_of(const InsufficientStorage&) {
  return {"InsufficientStorage", "free or add storage, or ask for a smaller volume"};
}
Kind kind_of(const AttachLimitReached&) { return {"AttachLimitReached", "add a node, or use fewer volumes"}; }
Kind kind_of(const InvalidSelector&) { return {"InvalidSelector", "correct the selector"}; }
Kind kind_of(const Unmodelled&) { return {"Unmodelled", "see the scheduler's events with kubectl describe pod"}; }

Kind kind_of_any(const FilterFailure& failure) {
  return std::visit([](const auto& reason) { return kind_of(reason); }, failure);
}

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
std::string_view say(UnusableClaim::Problem problem) {
  using enum UnusableClaim::Problem;
  switch (problem) {
    case Missing: return "does not exist";
    case Terminating: return "is being deleted";
    case Lost: return "has lost its volume";
    case NotOwned: return "belongs to another pod";
    case Unbound: return "is not bound yet";
    case VolumeMissing: break;
  }
  return "is bound to a volume that does not exist";
}
std::string say(const UnusableClaim& m) { return fmt::format("the claim {} {}", m.claim, say(m.problem)); }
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
std::string say(const InsufficientStorage& m) {
  return fmt::format("the claim {} requires {}, and the class {} has room for {} on the node", m.claim,
                     m.required.binary(), m.storage_class, m.available.binary());
}
std::string say(const AttachLimitReached& m) {
  return fmt::format("the pod's volumes would exceed the node's limit of {} for {}", m.limit, m.driver);
}
std::string say(const InvalidSelector& m) { return fmt::format("a selector of the pod is invalid: {}", m.fault); }
std::string say(const Unmodelled& m) { return fmt::format("stepdown cannot predict where the pod fits: {}", m.what); }

}  // namespace

std::string_view type_name(const FilterFailure& failure) { return kind_of_any(failure).name; }
std::string_view cure(const FilterFailure& failure) { return kind_of_any(failure).cure; }

std::string sentence(const FilterFailure& failure) {
  return std::visit([](const auto& reason) { return say(reason); }, failure);
}

std::size_t FilterFailureHash::operator()(const FilterFailure& failure) const { return Hash{}(failure); }

}  // namespace stepdown
