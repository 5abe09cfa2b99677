#include "cli/output/fit_json.hpp"

#include <nlohmann/json.hpp>

#include "cli/output/output.hpp"
#include "core/fit/pod_fit.hpp"
#include "core/fit/waiting.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown {
namespace {

using Value = nlohmann::ordered_json;
using namespace filter;

Value names(const std::vector<NodeId>& nodes, const Ledger& ledger) {
  Value list = Value::array();
  for (const NodeId node : nodes) list.push_back(ledger.node(node).name.str());
  return list;
}

Value texts(const std::vector<Requirement>& requirements) {
  Value list = Value::array();
  for (const Requirement& requirement : requirements) list.push_back(requirement.str());
  return list;
}

Value term_evidence(const PodAffinityTerm& term) {
  return {{"topologyKey", term.topology_key.str()},
          {"selector", term.selector ? Value(term.selector->str()) : Value()}};
}

Value evidence(const FilterFailure& failure) {
  return match(
      failure, [](const Cordoned&) { return Value::object(); },
      [](const UntoleratedTaint& m) { return Value{{"taint", m.taint.str()}}; },
      [](const MissingLabel& m) { return Value{{"label", m.label.str()}, {"required", m.required.str()}}; },
      [](const UnmatchedLabel& m) {
        return Value{{"label", m.label.str()}, {"required", m.required.str()}, {"actual", m.actual.str()}};
      },
      [](const UnmatchedNodeSelector& m) { return Value{{"unmet", texts(m.unmet)}}; },
      [](const InsufficientResources& m) {
        return Value{{"resource", m.resource.str()},
                     {"required", format_amount(m.resource, m.required)},
                     {"available", format_amount(m.resource, m.available)},
                     {"evenIfEmpty", m.even_if_empty}};
      },
      [](const HostPortInUse& m) { return Value{{"port", m.port.port}, {"protocol", m.port.protocol.str()}}; },
      [](const UnmatchedPodAffinity& m) { return term_evidence(m.term); },
      [](const PodAntiAffinityConflict& m) { return term_evidence(m.term); },
      [](const RepelledByPod& m) { return term_evidence(m.term); },
      [](const MissingTopologyLabel& m) { return Value{{"topologyKey", m.label.str()}}; },
      [](const TopologySkew& m) {
        return Value{{"topologyKey", m.label.str()}, {"skew", m.skew}, {"maxSkew", m.max_skew}};
      },
      [](const UnusableClaim& m) { return Value{{"claim", m.claim.str()}}; },
      [](const ClaimInUse& m) { return Value{{"claim", m.claim.str()}}; },
      [](const DiskInUse& m) { return Value{{"disk", m.disk.str()}}; },
      [](const UnreachableVolume& m) {
        return Value{{"claim", m.claim.str()}, {"volume", m.volume.str()}, {"unmet", texts(m.unmet)}};
      },
      [](const NoVolumeToBind& m) { return Value{{"claim", m.claim.str()}, {"storageClass", m.storage_class.str()}}; },
      [](const InsufficientStorage& m) {
        return Value{{"claim", m.claim.str()},
                     {"storageClass", m.storage_class.str()},
                     {"required", m.required.binary()},
                     {"available", m.available.binary()}};
      },
      [](const AttachLimitReached& m) { return Value{{"driver", m.driver.str()}, {"limit", m.limit}}; },
      [](const InvalidSelector& m) { return Value{{"fault", m.fault}}; },
      [](const Unmodelled& m) { return Value{{"what", m.what.str()}}; });
}

Value fit_json(const Pod& pod, Ledger& ledger, const Anchors& anchors) {
  const PodFit fit = judge_fit(ledger, pod);
  Value reasons = Value::array();
  for (const auto& [failure, nodes] : fit.reasons) {
    Value reason{{"type", type_name(failure)}};
    reason.update(evidence(failure));
    reason["message"] = sentence(failure);
    reason["nodes"] = names(nodes, ledger);
    reasons.push_back(std::move(reason));
  }
  Value json{{"pod", pod.key()},
             {"fits", names(fit.fits, ledger)},
             {"fitsByPreempting", names(fit.fits_by_preempting, ledger)},
             {"reasons", std::move(reasons)}};
  if (fit.pin) json["pinned"] = {{"by", name_of(fit.pin->cause)}, {"nodes", names(fit.pin->nodes, ledger)}};
  if (fit.pin) {
    for (const Symbol& node : fit.pin->absent) json["pinned"]["absent"].push_back(node.str());
  }
  if (fit.pin && !fit.pin->nodes.empty() && fit.fits.empty()) {
    json["waitingCanHelp"] = fits_once_builds_end(ledger, pod, *fit.pin);
  }
  if (const auto closed = closed_to(pod, fit, ledger); !closed.empty()) json["closed"] = names(closed, ledger);
  if (pod.work->role != Role::None) json["work"] = work_json(pod);
  if (const Pod* anchor = anchors.anchor_of(pod)) json["work"]["anchor"] = anchor->key();
  if (!pod.node.empty()) json["node"] = pod.node.str();
  return json;
}

}  // namespace

Value work_json(const Pod& pod) {
  const Work& work = *pod.work;
  Value json{{"engine", name_of(work.engine)}, {"role", name_of(work.role)}};
  if (!work.job.empty()) json["job"] = work.job.str();
  if (!pod.ties.run.empty()) json["run"] = pod.ties.run.str();
  if (!work.run_kind.empty()) json["runKind"] = work.run_kind.str();
  return json;
}

void print_fits_as_json(std::span<const Pod* const> pods, Ledger& ledger, const Anchors& anchors,
                        const WaitSummaries& waits) {
  print_json_list("pods", pods.size(), [&](std::size_t index) {
    Value json = fit_json(*pods[index], ledger, anchors);
    if (const auto wait = waits.find(pods[index]); wait != waits.end()) {
      const auto& [cause, group, message] = wait->second;
      json["waiting"] = {{"cause", name_of(cause)}, {"group", group.str()}, {"message", message.str()}};
    }
    return json;
  });
}

}  // namespace stepdown
