#include "core/scaleup/pool_requirements.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace stepdown {
namespace {

// What a pod that asks for no cpu weighs.
constexpr Quantity kMinWeight = Quantity::millis(50);

// A pool can have one value of a label, so it is the first that the first term allows.
Labels labels_wanted(const NodeRules& rules) {
  Labels labels = rules.node_selector;
  if (!rules.affinity || rules.affinity->empty()) return labels;
  for (const Requirement& requirement : rules.affinity->front().labels.requirements) {
    if (requirement.op == Operator::In && !requirement.values.empty() && !labels.contains(requirement.key)) {
      labels[requirement.key] = requirement.values.front();
    }
  }
  return labels;
}

// A pod that both selects a label and tolerates it as a taint asks for nodes of its own.
std::vector<Taint> taints_wanted(const NodeRules& rules, const Labels& labels) {
  std::vector<Taint> taints;
  for (const auto& [key, value] : labels) {
    for (const Toleration& toleration : rules.tolerations) {
      const Taint taint{key, value, toleration.effect.value_or(Effect::NoSchedule)};
      if (toleration.key != key || !toleration.tolerates(taint)) continue;
      taints.push_back(taint);
      break;
    }
  }
  return taints;
}

}  // namespace

std::vector<PoolRequirements> pool_requirements_of(std::span<PodGroup* const> pod_groups) {
  using Wanted = std::tuple<Labels, std::vector<Taint>, int>;
  std::map<Wanted, Quantity> weights;
  for (const PodGroup* pod_group : pod_groups) {
    const PodSpec& spec = *pod_group->sample().spec;
    const Labels labels = labels_wanted(*spec.node_rules);
    const auto gpus = static_cast<int>(std::min<std::int64_t>(spec.request.get(kNvidiaGpu).to_units(), INT32_MAX));
    weights[{labels, taints_wanted(*spec.node_rules, labels), gpus}] +=
        std::max(spec.request.cpu, kMinWeight) * std::ssize(pod_group->waiting());
  }
  std::vector<std::pair<Wanted, Quantity>> ranked(weights.begin(), weights.end());
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<Wanted, Quantity>::second);
  std::vector<PoolRequirements> all_wanted;
  for (auto& [wanted, weight] : ranked) {
    auto& [labels, taints, gpus] = wanted;
    all_wanted.push_back({std::move(labels), std::move(taints), gpus});
  }
  return all_wanted;
}

}  // namespace stepdown
