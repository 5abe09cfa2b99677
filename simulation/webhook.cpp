#include "simulation/webhook.hpp"

#include "core/cluster/marks.hpp"
#include "core/model/stable_hash.hpp"
#include "core/sizing/trimming.hpp"
#include "simulation/manifests.hpp"

namespace stepdown::simulation {

void Webhook::receive(const WriteOffer& write) {
  if (!world_.scenario.has_webhook) return;
  const bool held_runs = offer_.terms.holds_runs;
  offer_ = {world_.clock.now(), write.offer.lasts, write.offer.terms};
  if ((offer_.terms.holds_runs || held_runs) && !world_.scenario.skips_idle_time) {
    world_.clock.after(offer_.terms.holds_runs ? offer_.lasts : 0s, [this] { release_if_abandoned(); });
  }
}

void Webhook::release_if_abandoned() {
  if (!has_open_offer() || !offer_.terms.holds_runs) release_runs_();
}

FillOrder Webhook::preferences_of(const Pod& pod) const {
  return has_open_offer() && is_packed(*pod.work) ? sample_of(offer_.terms.fill_order, stable_hash(pod.uid.view()))
                                                  : FillOrder{};
}

PodPtr Webhook::admit(const PodPtr& pod) {
  const RunAdmission admission = has_open_offer() ? admit_to_run(*pod, offer_.terms) : RunAdmission{};
  const bool avoids_removals =
      has_open_offer() && offer_.terms.removes_nodes && !pod->spec->node_rules->tolerations.empty();
  const bool protects = protects_builds() && (pod->traits->runs_to_completion || pod->work->role == Role::Anchor);
  const bool trims = world_.scenario.trims_requests && pod->traits->runs_to_completion;
  if (!admission.gate && !admission.tolerate && !avoids_removals && !protects && !trims) return pod;
  Pod admitted = *pod;
  if (trims) {
    PodSpec spec = *pod->spec;
    spec.request.cpu = sizing::trimmed_cpu(spec.request.cpu, offer_.terms.cpu_per_core);
    admitted.spec = Shared{std::move(spec)};
  }
  if (avoids_removals) {
    NodeRules rules = *pod->spec->node_rules;
    rules.affinity = NodeAffinity{{Selector::parse("!" + kRemovalLabel.str())}};
    PodSpec spec = *admitted.spec;
    spec.node_rules = Shared{std::move(rules)};
    admitted.spec = Shared{std::move(spec)};
  }
  if (protects) protect(admitted, true);
  if (admission.tolerate) admitted.let_in_to = kEveryNode;
  if (admission.gate) {
    admitted.has_run_gate = true;
    admitted.scheduling = Scheduling::Held;
  }
  return std::make_shared<const Pod>(std::move(admitted));
}

}  // namespace stepdown::simulation
