#include "core/sizing/rules.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stepdown::sizing {
namespace {

std::optional<Quantity> find(const ResourceList& list, const Symbol& resource) {
  const Quantity* amount = list.find(resource);
  return amount != nullptr ? std::optional{*amount} : std::nullopt;
}

// One container's amounts of the resource that is being sized.
struct Slot {
  bool init;
  std::size_t index;
  Requirements* resources;  // in the sized pod
  Quantity received;        // the request before any rule
  bool request_defaulted;
  bool limit_defaulted;
  bool fixed;  // a second `kubectl apply` would try to set its request back, which the API server forbids
  bool step = false;
  bool ours = false;  // its request is ours to choose, and so to raise
  Rule rule{};
};

class Sizer {
 public:
  Sizer(const Submission& pod, const Limits& limits, const Policy& policy, const Goal& goal, PodContainers& sized)
      : pod_(pod),
        limits_(limits),
        resource_(goal.resource),
        sized_(sized),
        grain_(grain(goal.resource)),
        floor_(std::max(limits.container.min.get(goal.resource), grain_)) {
    for (std::size_t i = 0; i < sized.containers.size(); ++i) {
      if (!goal.steps[i] && !goal.measured) continue;
      running_.push_back(make_slot(false, i));
      running_.back().step = goal.steps[i];
    }
    const bool sizes_inits = policy.size_init_containers && (policy.mode != Mode::Measured || goal.measured);
    for (std::size_t i = 0; (sizes_inits || goal.measured) && i < sized.init_containers.size(); ++i) {
      const Slot container = make_slot(true, i);
      if (sized.init_containers[i].sidecar) {
        if (goal.measured) running_.push_back(container);
      } else if (sizes_inits && container.request_defaulted) {
        inits_.push_back(container);
      }
    }
  }

  void share(bool raise_zeros) {
    const Quantity* whole = limits_.container.default_request.find(resource_);
    if (whole == nullptr) return;
    for (Slot& step : running_) {
      if (!step.request_defaulted && (!step.received.is_zero() || step.fixed || !raise_zeros)) continue;
      step.ours = true;
      set(step, within_limit(step, share_of(*whole)), Rule::Share);
      raise(step, ratio_floor(step), Rule::Admissible);
    }
  }

  void repair_steps() {
    for (Slot& step : running_) {
      const bool authors_mistake = request(step) < limits_.container.min.get(resource_);
      if (!step.step || !step.limit_defaulted || authors_mistake) continue;
      Quantity& limit = step.resources->limits[resource_];
      limit = std::max(limit, request(step));
      raise(step, ratio_floor(step), Rule::Repair);
    }
  }

  void peak() {
    if (some_request_is_above_its_limit()) return;
    Quantity largest;
    for (const Slot& step : running_) largest = std::max({largest, need_of(step), request(step)});
    if (largest.is_zero()) return;

    std::vector<Quantity> amounts;
    std::vector<Quantity> ceilings;
    for (const Slot& step : running_) {
      amounts.push_back(step.fixed ? request(step) : least_for(step));
      ceilings.push_back(std::max(amounts.back(), request(step)));
    }
    spread(largest - sum(amounts), amounts, ceilings);
    choose(amounts, Rule::Peak);
  }

  // Each container gives up the same share of what it can spare.
  void lower_to(Quantity total) {
    if (some_request_is_above_its_limit()) return;
    std::vector<Quantity> amounts;
    std::vector<Quantity> ceilings;
    for (const Slot& container : running_) {
      ceilings.push_back(request(container));
      amounts.push_back(container.fixed ? request(container) : std::min(least_for(container), request(container)));
    }
    const double kept = std::clamp(ratio(total - sum(amounts), sum(ceilings) - sum(amounts)), 0.0, 1.0);
    // In whole MiB, for whoever reads the pod.
    const Quantity unit = resource_ == kCpu ? grain_ : Quantity::units(1 << 20);
    for (std::size_t i = 0; i < amounts.size(); ++i) {
      const double units = ratio(amounts[i], unit) + ratio(ceilings[i] - amounts[i], unit) * kept;
      const auto whole = static_cast<std::int64_t>(std::min(std::ceil(units - 1e-3), 0x1p62));
      amounts[i] = std::clamp(unit * whole, amounts[i], ceilings[i]);
    }
    choose(amounts, Rule::Measured);
  }

  // As far as the limits allow.
  void raise_to(Quantity total) {
    std::vector<Quantity> amounts;
    std::vector<Quantity> ceilings;
    for (const Slot& container : running_) {
      amounts.push_back(request(container));
      ceilings.push_back(container.fixed ? amounts.back() : std::max(amounts.back(), within_limit(container, total)));
    }
    spread(total - sum(amounts), amounts, ceilings);
    choose(amounts, Rule::Measured);
  }

  void init() {
    Quantity steps;
    for (const Slot& step : running_) steps += request(step);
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
    for (const auto* slots : {&running_, &inits_}) {
      for (const Slot& slot : *slots) {
        const bool init = slot.init;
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
  Slot make_slot(bool in_inits, std::size_t index) const {
    Container& container = (in_inits ? sized_.init_containers : sized_.containers)[index];
    const Container& sent = (in_inits ? pod_.sent.init_containers : pod_.sent.containers).at(index);
    const auto defaulted = [&](ResourceList Requirements::* side, ResourceList LimitRangeItem::* defaults) {
      const Quantity* amount = (container.resources.*side).find(resource_);
      return amount != nullptr && !(sent.resources.*side).contains(resource_) &&
             limits_.is_default(defaults, resource_, *amount);
    };
    const Quantity received = container.resources.requests.get(resource_);
    const bool limit_defaulted = defaulted(&Requirements::limits, &LimitRangeItem::default_limit);
    const bool copied_from_stated_limit = !limit_defaulted && find(container.resources.limits, resource_) == received;
    const bool request_defaulted =
        !copied_from_stated_limit && defaulted(&Requirements::requests, &LimitRangeItem::default_request);
    const bool fixed = pod_.applied && sent.resources.requests.contains(resource_);
    return {in_inits, index, &container.resources, received, request_defaulted, limit_defaulted, fixed};
  }

  Quantity share_of(Quantity whole) const { return std::max(divide(whole, running_.size()), floor_); }
  // Tekton has shared the default already, and each step that has such a share may need the whole.
  Quantity need_of(const Slot& step) const {
    const Quantity whole = limits_.container.default_request.get(resource_);
    const bool shared = pod_.work.engine == Engine::Tekton && step.received == share_of(whole);
    return shared ? std::max(whole, step.received) : step.received;
  }
  Quantity least_for(const Slot& slot) const { return within_limit(slot, std::max(floor_, ratio_floor(slot))); }
  // Lowering would hide the author's mistake, and leave the container with less than it says that it needs.
  bool some_request_is_above_its_limit() const {
    return std::ranges::any_of(running_,
                               [&](const Slot& slot) { return within_limit(slot, request(slot)) < request(slot); });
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

  void choose(const std::vector<Quantity>& amounts, Rule rule) {
    for (std::size_t i = 0; i < running_.size(); ++i) {
      Slot& slot = running_[i];
      slot.ours = !slot.fixed;
      set(slot, amounts[i], rule == Rule::Peak && amounts[i] == ratio_floor(slot) ? Rule::Admissible : rule);
    }
  }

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
    for (const Slot& step : running_) {
      amounts.push_back(request(step));
      ceilings.push_back(step.*chosen ? std::max(request(step), within_limit(step, total)) : request(step));
    }
    if (!spread(total - running, amounts, ceilings)) return false;
    for (std::size_t i = 0; i < running_.size(); ++i) set(running_[i], amounts[i], rule);
    return true;
  }

  const Submission& pod_;
  const Limits& limits_;
  const Symbol& resource_;
  PodContainers& sized_;
  Quantity grain_;
  Quantity floor_;
  std::vector<Slot> running_;  // the steps; or with a measured total, all that run side by side
  std::vector<Slot> inits_;    // the defaulted ones, if the policy sizes them
};

}  // namespace

std::vector<Change> apply_rules(const Submission& pod, const Limits& limits, const Policy& policy, const Goal& goal,
                                PodContainers& sized) {
  Sizer sizer{pod, limits, policy, goal, sized};
  if (policy.mode != Mode::Measured) sizer.share(goal.raise_zeros);
  if (policy.repair) sizer.repair_steps();
  if (goal.peak) sizer.peak();
  if (goal.measured) {
    if (*goal.measured < pod_total(pod.spec, &Requirements::requests).get(goal.resource)) {
      sizer.lower_to(*goal.measured);
    } else {
      sizer.raise_to(*goal.measured);
    }
  }
  sizer.init();
  sizer.meet_pod_bounds(policy.repair);
  return sizer.changes();
}

}  // namespace stepdown::sizing
