#include "core/demand/task_requests.hpp"

#include "core/profiles/summary.hpp"
#include "core/sizing/size.hpp"

namespace stepdown {
namespace {

// For each resource, the first layer that names it wins.
Requirements merged(std::initializer_list<const Requirements*> layers) {
  Requirements result;
  for (const Requirements* layer : layers) {
    result.requests.fill_from(layer->requests);
    result.limits.fill_from(layer->limits);
  }
  return result;
}

const Requirements& resources_named(std::span<const Container> containers, std::string_view name) {
  static const Requirements none;
  const auto found = std::ranges::find(containers, name, &Container::name);
  return found != containers.end() ? found->resources : none;
}

// Tekton divides a task's own requests among its steps, so one step that has them all comes to the same.
PodContainers containers_of(const tekton::TaskSpec& task, const tekton::TaskOverride& changes) {
  PodContainers pod{.init_containers = {{"prepare"}}};
  if (changes.all_steps != Requirements{}) {
    pod.containers.push_back({"step-all", changes.all_steps});
  } else {
    for (const auto& [name, resources, sidecar] : task.steps) {
      pod.containers.push_back(
          {"step-" + name, merged({&resources_named(changes.steps, name), &resources, &task.step_template})});
    }
  }
  for (const auto& [name, resources, sidecar] : task.sidecars) {
    pod.containers.push_back({"sidecar-" + name, merged({&resources_named(changes.sidecars, name), &resources})});
  }
  return pod;
}

// Only a container that states nothing gets a default: by its name, else by a prefix, else the general one.
void apply_tekton_defaults(Container& container, std::span<const Container> defaults) {
  constexpr std::string_view kPrefix = "prefix-";
  const auto fill = [&](const Requirements& resources) {
    if (container.resources == Requirements{}) container.resources = resources;
  };
  fill(resources_named(defaults, container.name));
  for (const auto& [name, resources, sidecar] : defaults) {
    if (name.starts_with(kPrefix) && container.name.starts_with(name.substr(kPrefix.size()) + "-")) fill(resources);
  }
  fill(resources_named(defaults, "default"));
}

// Tekton divides the LimitRange's default request among the steps that state none.
void share_default_request(PodContainers& pod, const sizing::Limits& limits) {
  const auto is_step = [](const Container& container) { return container.name.starts_with("step-"); };
  const auto steps = std::ranges::count_if(pod.containers, is_step);
  for (Container& step : pod.containers | std::views::filter(is_step)) {
    for (const Symbol& resource : sizing::kSizedResources) {
      const Int128 grain = sizing::grain(resource).to_nanos();
      const Int128 grains = limits.container.default_request.get(resource).to_nanos() / grain / steps;
      const Quantity share = std::max(Quantity::nanos(grains * grain), limits.container.min.get(resource));
      if (!share.is_zero() && step.resources.requests.get(resource).is_zero())
        step.resources.requests[resource] = share;
    }
  }
}

}  // namespace

TaskRequests::TaskRequests(const Objects& objects, const ProfileStore& profiles) : profiles_(profiles) {
  // A branch that a resolver has fetched twice may have changed in between.
  for (const auto& each : objects.task_definitions) {
    const tekton::TaskDefinition*& known = definitions_[{identity(each->ns), identity(each->reference)}];
    if (known == nullptr || known->created < each->created) known = each.get();
  }
  for (const auto& ns : objects.namespaces) namespaces_[identity(ns->name)] = ns.get();
  for (const auto& range : objects.limit_ranges) limits_.add(*range);
  for (const auto& each : objects.tekton_defaults) {
    if (!each->containers.empty()) defaults_ = each->containers;
  }
}

const Resources& TaskRequests::of(const tekton::PipelineTask& task, const tekton::PipelineRun& run, const Pod& anchor) {
  const auto changes = std::ranges::find(run.overrides, task.name, &tekton::TaskOverride::pipeline_task);
  if (changes != run.overrides.end()) return overridden_ = work_out(task, *changes, anchor);
  const auto [known, is_new] = known_.try_emplace(
      {&task, identity(anchor.ns), identity(anchor.work->run_kind), identity(anchor.traits->anchor->default_sizing)});
  if (is_new) known->second = work_out(task, {}, anchor);
  return known->second;
}

Resources TaskRequests::work_out(const tekton::PipelineTask& task, const tekton::TaskOverride& changes,
                                 const Pod& anchor) const {
  const tekton::TaskSpec* spec = &*task.spec;
  if (!task.reference.empty()) {
    const auto* definition = find_in(definitions_, std::array{identity(anchor.ns), identity(task.reference)});
    if (definition == nullptr && changes.all_steps == Requirements{}) return {};
    if (definition != nullptr) spec = &*(*definition)->spec;
  }

  const sizing::Limits& limits = limits_.of(anchor.ns.str());
  Submission pod{.ns = anchor.ns, .spec = containers_of(*spec, changes), .work = {Engine::Tekton, Role::Follower}};
  for (auto* list : {&pod.spec.containers, &pod.spec.init_containers}) {
    for (Container& container : *list) apply_tekton_defaults(container, defaults_);
  }
  share_default_request(pod.spec, limits);
  pod.sent = pod.spec;
  sizing::apply_defaults(pod.spec, limits);

  pod.work.job = fmt::format("{}/{}", anchor.work->run_kind, task.name);
  const Profile* profile = profiles_.find({anchor.ns, Subject::Job, pod.work.job});
  const ProfileSummary learned = profile != nullptr ? summarize(*profile) : ProfileSummary{};
  const Namespace* const* ns = find_in(namespaces_, identity(anchor.ns));
  const auto mode = sizing::parse_mode(anchor.traits->anchor->default_sizing.str());
  const bool per_task = changes.all_steps != Requirements{};
  const sizing::Sizing sized =
      sizing::size(pod, ns != nullptr ? *ns : nullptr, limits, {.mode = mode.value_or(sizing::Mode::Share)},
                   {.task = per_task ? sizing::TaskResources::PerTask : sizing::TaskResources::PerStep,
                    .estimates = learned.estimates});
  return effective_request(sized.outcome == sizing::Outcome::Sized ? sized.after : pod.spec);
}

}  // namespace stepdown
