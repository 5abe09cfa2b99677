#include "core/demand/hypothetical_pods.hpp"

#include <algorithm>

#include "core/model/node.hpp"
#include "core/model/pool.hpp"

namespace stepdown {
namespace {

// A follower may name its anchor's node, where Tekton's selects the anchor itself.
NodeRules on_any_host(NodeRules rules) {
  rules.node_selector.erase(kHostnameLabel);
  const auto names_host = [](const Requirement& requirement) {
    return requirement.key == kHostnameLabel && requirement.op == Operator::In;
  };
  if (!rules.affinity) return rules;
  for (NodeSelectorTerm& term : *rules.affinity) {
    std::erase_if(term.labels.requirements, names_host);
    term.fields = {};
  }
  // Terms are alternatives, and one that asked for nothing else now allows every node.
  if (std::ranges::count(*rules.affinity, NodeSelectorTerm{}) > 0) rules.affinity.reset();
  return rules;
}

PodSpec without_anchor_term(const Pod& follower) {
  PodSpec spec = *follower.spec;
  if (const auto term = follower.work->anchor_term) spec.affinity.erase(spec.affinity.begin() + *term);
  return spec;
}

}  // namespace

PodPtr with_request(const Pod& pod, const Resources& request) {
  PodSpec spec = *pod.spec;
  spec.request = request;
  Pod copy = pod;
  copy.spec = Shared{std::move(spec)};
  return make_pooled(std::move(copy));
}

bool names_a_host(const NodeRules& rules) { return on_any_host(rules) != rules; }

PodPtr booked_room(const Pod& anchor, const Resources& unused) {
  static const Shared traits{PodTraits{.booked_room = true}};
  const Shared spec{
      PodSpec{.request = unused, .node_rules = anchor.spec->node_rules, .priority = anchor.spec->priority}};
  return make_pooled(
      Pod{.ns = anchor.ns, .name = anchor.name, .spec = spec, .traits = traits, .created = anchor.created});
}

PodPtr whole_run(const Pod& anchor, const Resources& booking) {
  Pod run = *with_request(anchor, anchor.spec->request + booking);
  run.nominated_node = {};  // that is for the anchor alone
  run.scheduling = Scheduling::Unschedulable;
  return make_pooled(std::move(run));
}

PodPtr next_build_like(const Pod& build) {
  UnpinnedPods unpinned;
  Pod pod = *unpinned.of(build);
  pod.spec = Shared{PodSpec{.request = pod.spec->request,
                            .node_rules = pod.spec->node_rules,
                            .host_ports = pod.spec->host_ports,
                            .priority = pod.spec->priority}};
  pod.labels = {};
  pod.uid = {};
  return make_pooled(std::move(pod));
}

All<Pod> headroom_pods(const Symbol& name, const Pod& model, int count, Time now) {
  PodSpec spec = *model.spec;
  spec.priority = INT32_MIN;
  // A build to come has volumes of its own.
  spec.claims.clear();
  spec.disks.clear();
  Pod pod{.ns = model.ns,
          .labels = model.labels,
          .spec = Shared{std::move(spec)},
          .traits = Shared{PodTraits{.headroom = name}},
          .created = now};
  All<Pod> pods;
  for (int i = 0; i < count; ++i) {
    pod.name = fmt::format("headroom {} {:04}", name, i);  // no real name has a space
    pods.push_back(make_pooled(pod));
  }
  return pods;
}

PodPtr named_like_run(const Symbol& ns, const Symbol& run) { return make_pooled(Pod{.ns = ns, .name = run.str()}); }

PodPtr static_pods(const Resources& request) {
  return make_pooled(Pod{.ns = "kube-system", .name = "static-pods", .spec = Shared{PodSpec{request}}});
}

Pod without_spent_pin(Pod pod) {
  if (!pod.work->anchor_term || pod.phase != Phase::Running || !is_build(pod)) return pod;
  pod.spec = Shared{without_anchor_term(pod)};
  Work work = *pod.work;
  work.anchor_term.reset();
  pod.work = Shared{std::move(work)};
  return pod;
}

const Pod* UnpinnedPods::of(const Pod& build) {
  const NodeRules& rules = *build.spec->node_rules;
  const bool may_name_host = rules.affinity || rules.node_selector.contains(kHostnameLabel);
  if (build.work->role != Role::Follower || (!build.work->anchor_term && !may_name_host)) return &build;
  PodSpec spec = without_anchor_term(build);
  if (may_name_host) spec.node_rules = Shared{on_any_host(rules)};
  Pod& copy = pods_.emplace_back(build);
  copy.spec = Shared{std::move(spec)};
  return &copy;
}

}  // namespace stepdown
