#include "core/sizing/rules.hpp"

#include <algorithm>
#include <numeric>

namespace stepdown::sizing {
namespace {

std::optional<Quantity> find(const ResourceList& list, const Symbol& resource) {
  const Quantity* amount = list.find(resource);
  return amount != nullptr ? std::optional{*amount} : std::nullopt;
}

// One container's amounts of the resource that is being sized.
struct Slot {
  std::size_t index;
  Requirements* resources;  // in the sized pod
  Quantity received;        // the request before any rule
  bool request_defaulted;
  bool limit_defaulted;
  bool ours = false;  // its request is ours to choose, and so to raise
  Rule rule{};
};

class Sizer {
 public:
  Sizer(const Submission& pod, const Limits& limits, const Policy& policy, const Symbol& resource, PodContainers& sized)
      : pod_(pod),
        limits_(limits),
        resource_(resource),
        sized_(sized),
        grain_(grain(resource)),
        floor_(std::max(limits.container.min.get(resource), grain_)) {
    for (std::size_t i = 0; i < sized.containers.size(); ++i) {
      if (policy.is_step(sized.containers[i]))
        steps_.push_back(slot(i, sized.containers[i], pod.sent.containers.at(i)));
    }
    for (std::size_t i = 0; policy.size_init_containers && i < sized.init_containers.size(); ++i) {
      const Slot init = slot(i, sized.init_containers[i], pod.sent.init_containers.at(i));
      if (init.request_defaulted && !sized.init_containers[i].sidecar) inits_.push_back(init);
    }
  }

  void share() {
    const Quantity* whole = limits_.container.default_request.find(resource_);
    if (whole == nullptr) return;
    for (Slot& step : steps_) {
      if (!step.request_defaulted && !step.received.is_zero()) continue;
      step.ours = true;
      set(step, within_limit(step, std::max(divide(*whole, steps_.size()), floor_)), Rule::Share);
      raise(step, ratio_floor(step), Rule::Admissible);
    }
  }

  void repair_steps() {
    for (Slot& step : steps_) {
      const bool authors_mistake = request(step) < limits_.container.min.get(resource_);
      if (!step.limit_defaulted || authors_mistake) continue;
      Quantity& limit = step.resources->limits[resource_];
      limit = std::max(limit, request(step));
      raise(step, ratio_floor(step), Rule::Repair);
    }
  }

  void peak() {
    // Lowering would hide the author's mistake, and leave the step with less than it says that it needs.
    if (std::ranges::any_of(steps_,
                            [&](const Slot& step) { return within_limit(step, request(step)) < request(step); }))
      return;
    Quantity largest;
    for (const Slot& step : steps_) largest = std::max({largest, step.received, request(step)});
    if (largest.is_zero()) return;

    std::vector<Quantity> amounts;
    std::vector<Quantity> ceilings;
    for (const Slot& step : steps_) {
      amounts.push_back(within_limit(step, std::max(floor_, ratio_floor(step))));
      ceilings.push_back(std::max(amounts.back(), request(step)));
    }
    spread(largest - sum(amounts), amounts, ceilings);
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      steps_[i].ours = true;
      set(steps_[i], amounts[i], amounts[i] == ratio_floor(steps_[i]) ? Rule::Admissible : Rule::Peak);
    }
  }

  void init() {
    Quantity steps;
    for (const Slot& step : steps_) steps += request(step);
    if (steps.is_zero()) return;
    for (Slot& container : inits_) {
      set(container, std::min(container.received, std::max(steps, floor_)), Rule::Init);
      raise(container, std::min(container.received, ratio_floor(container)), Rule::Admissible);
    }
  }

  // A Pod item's min and ratio, which bound the total request from below.
  void meet_pod_bounds(bool may_repair) {
    const Quantity least = least_total(sized_);
    if (least.is_zero() || total_request() >= least || sized_.pod_level.requests.contains(resource_)) return;
    if (raise_steps_to(least, &Slot::ours, Rule::Admissible)) return;
    for (Slot& container : inits_) raise(container, std::min(container.received, least), Rule::Admissible);
    const bool stated_limits_would_pass = total_request() >= least_total(pod_.sent);
    if (may_repair && total_request() < least && stated_limits_would_pass) {
      raise_steps_to(least, &Slot::limit_defaulted, Rule::Repair);
    }
  }

  [[nodiscard]] std::vector<Change> changes() const {
    std::vector<Change> all;
    for (const bool init : {false, true}) {
      for (const Slot& slot : init ? inits_ : steps_) {
        const Requirements& before = (init ? pod_.spec.init_containers : pod_.spec.containers)[slot.index].resources;
        if (request(slot) != slot.received) {
          all.push_back(
              {init, slot.index, resource_, false, find(before.requests, resource_), request(slot), slot.rule});
        }
        if (const Quantity limit = slot.resources->limits.get(resource_); limit != before.limits.get(resource_)) {
          all.push_back({init, slot.index, resource_, true, find(before.limits, resource_), limit, Rule::Repair});
        }
      }
    }
    return all;
  }

 private:
  Slot slot(std::size_t index, Container& container, const Container& sent) const {
    const auto defaulted = [&](ResourceList Requirements::* side, ResourceList LimitRangeItem::* defaults) {
      const Quantity* amount = (container.resources.*side).find(resource_);
      return amount != nullptr && !(sent.resources.*side).contains(resource_) &&
             limits_.is_default(defaults, resource_, *amount);
    };
    const Quantity received = container.resources.requests.get(resource_);
    const bool limit_defaulted = defaulted(&Requirements::limits, &LimitRangeItem::default_limit);
    const bool copied_from_stated_limit = !limit_defaulted && find(container.resources.limits, resource_) == received;
    return {index, &container.resources, received,
            !copied_from_stated_limit && defaulted(&Requirements::requests, &LimitRangeItem::default_request),
            limit_defaulted};
  }

  Quantity request(const Slot& slot) const { return slot.resources->requests.get(resource_); }
  Quantity total_request() const { return containers_total(sized_, &Requirements::requests).get(resource_); }
  Quantity within_limit(const Slot& slot, Quantity amount) const {
    return std::min(amount, find(slot.resources->limits, resource_).value_or(amount));
  }
  Quantity ratio_floor(const Slot& slot) const {
    return least_request(limits_.container, resource_, slot.resources->limits.get(resource_));
  }
  Quantity least_total(const PodContainers& pod) const {
    const Quantity min = limits_.pod.min.get(resource_);
    if (!limits_.pod.max_ratio.contains(resource_)) return min;
    return std::max(min, least_request(limits_.pod, resource_, pod_total(pod, &Requirements::limits).get(resource_)));
  }
  Quantity divide(Quantity whole, std::size_t parts) const {
    return Quantity::nanos(whole.to_nanos() / grain_.to_nanos() / static_cast<Int128>(parts) * grain_.to_nanos());
  }
  static Quantity sum(const std::vector<Quantity>& amounts) { return std::reduce(amounts.begin(), amounts.end()); }

  void set(Slot& slot, Quantity amount, Rule rule) {
    if (amount == request(slot)) return;
    slot.resources->requests[resource_] = amount;
    slot.rule = rule;
  }
  void raise(Slot& slot, Quantity amount, Rule rule) { set(slot, std::max(amount, request(slot)), rule); }

  // Adds `extra` to the amounts as evenly as their ceilings allow. False if some is left over.
  bool spread(Quantity extra, std::vector<Quantity>& amounts, const std::vector<Quantity>& ceilings) const {
    std::vector<std::size_t> order(amounts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return ceilings[i] - amounts[i]; });
    for (std::size_t left = order.size(); left > 0 && extra > Quantity{}; --left) {
      const std::size_t i = order[order.size() - left];
      // Rounded up, so that those with more room, who come later, are never left with more than they can take.
      const Quantity even = divide(extra + Quantity::nanos(grain_.to_nanos() * left - 1), left);
      const Quantity part = std::min({even, extra, ceilings[i] - amounts[i]});
      amounts[i] += part;
      extra -= part;
    }
    return extra <= Quantity{};
  }

  // Raises the chosen steps until the running containers request `total`; or none of them, if they cannot.
  bool raise_steps_to(Quantity total, bool Slot::* chosen, Rule rule) {
    Quantity running;
    for (const Container& container : sized_.containers) running += container.resources.requests.get(resource_);
    for (const Container& container : sized_.init_containers) {
      if (container.sidecar) running += container.resources.requests.get(resource_);
    }
    std::vector<Quantity> amounts;
    std::vector<Quantity> ceilings;
    for (const Slot& step : steps_) {
      amounts.push_back(request(step));
      ceilings.push_back(step.*chosen ? std::max(request(step), within_limit(step, total)) : request(step));
    }
    if (!spread(total - running, amounts, ceilings)) return false;
    for (std::size_t i = 0; i < steps_.size(); ++i) set(steps_[i], amounts[i], rule);
    return true;
  }

  const Submission& pod_;
  const Limits& limits_;
  const Symbol& resource_;
  PodContainers& sized_;
  Quantity grain_;
  Quantity floor_;
  std::vector<Slot> steps_;
  std::vector<Slot> inits_;  // the defaulted ones, if the policy sizes them
};

}  // namespace

std::vector<Change> apply_rules(const Submission& pod, const Limits& limits, const Policy& policy,
                                const Symbol& resource, PodContainers& sized) {
  Sizer sizer{pod, limits, policy, resource, sized};
  sizer.share();
  if (policy.repair) sizer.repair_steps();
  if (policy.mode == Mode::Peak) sizer.peak();
  sizer.init();
  sizer.meet_pod_bounds(policy.repair);
  return sizer.changes();
}

}  // namespace stepdown::sizing
