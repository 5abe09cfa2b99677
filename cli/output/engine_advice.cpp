#include "cli/output/engine_advice.hpp"

#include <algorithm>
#include <map>

#include <absl/strings/ascii.h>

#include "io/json/json_string.hpp"

namespace stepdown {
namespace {

using Advised = std::vector<AdvisedContainer>;

bool changes(const AdvisedContainer& container) { return container.before != container.after; }

std::string listed(const std::vector<std::string>& items) { return fmt::format("{}", fmt::join(items, ", ")); }

// Both are written even if one stays, since Tekton and Jenkins apply their defaults only to a container with neither.
std::string both_amounts(const ResourceList& requests, std::string_view cpu_key, std::string_view memory_key) {
  std::vector<std::string> fields;
  for (const auto& [key, resource] : {std::pair{cpu_key, kCpu}, std::pair{memory_key, kMemory}}) {
    const Quantity amount = requests.get(resource);
    if (!amount.is_zero()) fields.push_back(fmt::format("{}: \"{}\"", key, format_amount(resource, amount)));
  }
  return listed(fields);
}

std::string requests_yaml(const ResourceList& requests) {
  return "{requests: {" + both_amounts(requests, "cpu", "memory") + "}}";
}

std::string entry_yaml(std::string_view name, std::string_view field, const ResourceList& requests) {
  return fmt::format("{{name: {}, {}: {}}}", json_string(name), field, requests_yaml(requests));
}

void add_list(std::vector<std::string>& lines, std::string_view key, const std::vector<std::string>& entries) {
  if (!entries.empty()) lines.push_back(fmt::format("{}:", key));
  for (const std::string& entry : entries) lines.push_back("- " + entry);
}

// The parts of a pod's spec.
std::vector<std::string> spec_lines(const Advised& containers) {
  std::vector<std::string> lines;
  for (const bool is_init : {false, true}) {
    std::vector<std::string> entries;
    for (const AdvisedContainer& each : containers) {
      if (changes(each) && each.is_init == is_init) entries.push_back(entry_yaml(each.name, "resources", each.after));
    }
    add_list(lines, is_init ? "initContainers" : "containers", entries);
  }
  return lines;
}

std::vector<std::string> nested(std::string head, const std::vector<std::string>& lines) {
  std::vector<std::string> all{std::move(head)};
  for (const std::string& line : lines) all.push_back("  " + line);
  return all;
}

// Every step is listed, because they may have had their requests from the task as a whole.
EngineAdvice for_tekton(const Advised& containers) {
  EngineAdvice advice{
      .place = "the TaskRun's spec, or the task's entry in the PipelineRun's taskRunSpecs",
      .needs = {"enable-api-fields: beta, the default; older releases of Tekton want alpha",
                "no computeResources of the whole task may stand beside it; move their limits to the steps"}};
  for (const auto& [key, prefix] :
       {std::pair<std::string_view, std::string_view>{"stepSpecs", "step-"}, {"sidecarSpecs", "sidecar-"}}) {
    std::vector<std::string> entries;
    for (const AdvisedContainer& each : containers) {
      if (!each.name.starts_with(prefix) || each.after.empty()) continue;
      const std::string name = each.name.substr(prefix.size());
      entries.push_back(entry_yaml(name, "computeResources", each.after));
      if (name.starts_with("unnamed-"))
        advice.needs.push_back(fmt::format("give the step with no name the name {}", name));
    }
    add_list(advice.lines, key, entries);
  }
  return advice;
}

// The runner ignores a variable unless its own configuration allows that much.
class GitLabVariables {
 public:
  // `part` is "", "helper_" or "service_".
  std::string of(const AdvisedContainer& container, std::string_view part) {
    std::vector<std::string> variables;
    for (const Symbol& resource : {kCpu, kMemory}) {
      const Quantity amount = container.after.get(resource);
      if (amount == container.before.get(resource)) continue;
      const std::string setting = fmt::format("{}{}_request", part, resource);
      Quantity& most = most_[{setting, resource}];
      most = std::max(most, amount);
      variables.push_back(
          fmt::format("KUBERNETES_{}: \"{}\"", absl::AsciiStrToUpper(setting), format_amount(resource, amount)));
    }
    return listed(variables);
  }

  [[nodiscard]] std::vector<std::string> needs() const {
    std::vector<std::string> all;
    for (const auto& [key, most] : most_) {
      all.push_back(fmt::format("{}_overwrite_max_allowed = \"{}\" or more, in the runner's [runners.kubernetes]",
                                key.first, format_amount(key.second, most)));
    }
    return all;
  }

 private:
  std::map<std::pair<std::string, Symbol>, Quantity> most_;
};

EngineAdvice for_gitlab(const Advised& containers) {
  const auto is_service = [](const AdvisedContainer& each) {
    return each.name != "build" && each.name != "helper" && !is_injected_sidecar(each.name);
  };
  // The job's variables for services hold for all of them alike.
  const bool has_several = std::ranges::count_if(containers, is_service) > 1;
  GitLabVariables variables;
  std::vector<std::string> of_job;
  std::vector<std::string> of_services;
  for (const AdvisedContainer& each : containers) {
    if (!changes(each)) continue;
    if (!is_service(each)) {
      of_job.push_back(variables.of(each, each.name == "helper" ? "helper_" : ""));
    } else if (has_several) {
      // A service's container is named by its alias, or else svc-0, svc-1 and so on.
      of_services.push_back(fmt::format("variables: {{{}}} # of {}", variables.of(each, "service_"), each.name));
    } else {
      of_job.push_back(variables.of(each, "service_"));
    }
  }
  EngineAdvice advice{.place = "the job in .gitlab-ci.yml", .needs = variables.needs()};
  if (!of_job.empty()) advice.lines.push_back("variables: {" + listed(of_job) + "}");
  add_list(advice.lines, "services", of_services);
  return advice;
}

EngineAdvice for_jenkins(const Advised& containers) {
  EngineAdvice advice{.place = "the podTemplate's containers"};
  for (const AdvisedContainer& each : containers) {
    if (!changes(each)) continue;
    advice.lines.push_back(fmt::format("containerTemplate(name: {}, {}),", json_string(each.name),
                                       both_amounts(each.after, "resourceRequestCpu", "resourceRequestMemory")));
  }
  return advice;
}

// Prow adds its sidecar itself, and names a job's only container `test`.
EngineAdvice for_prow(Advised containers) {
  EngineAdvice advice{.place = "the job"};
  const auto sidecar = std::ranges::find(containers, "sidecar", &AdvisedContainer::name);
  if (sidecar != containers.end()) {
    if (changes(*sidecar))
      advice.lines = {"decoration_config: {resources: {sidecar: " + requests_yaml(sidecar->after) + "}}"};
    containers.erase(sidecar);
  }
  if (std::ranges::any_of(containers, changes)) {
    std::ranges::copy(nested("spec:", spec_lines(containers)), std::back_inserter(advice.lines));
  }
  return advice;
}

}  // namespace

std::vector<AdvisedContainer> containers_of(const Recommendation& job) {
  Advised all;
  for (const auto list : {&PodContainers::containers, &PodContainers::init_containers}) {
    for (std::size_t i = 0; i < (job.sized.*list).size(); ++i) {
      const Container& sized = (job.sized.*list)[i];
      const bool is_init = list == &PodContainers::init_containers;
      if (is_init && !sized.sidecar) continue;
      all.push_back({sized.name, is_init, (job.pod->spec.*list)[i].resources.requests, sized.resources.requests});
    }
  }
  return all;
}

EngineAdvice advice_for_containers(const Recommendation& job) {
  const Advised containers = containers_of(job);
  const auto changed = std::ranges::find_if(containers, changes);
  if (changed == containers.end()) return {};
  switch (job.engine) {
    case Engine::Tekton: return for_tekton(containers);
    case Engine::GitLab: return for_gitlab(containers);
    case Engine::Jenkins: return for_jenkins(containers);
    case Engine::Prow: return for_prow(containers);
    case Engine::Argo: return {nested("podSpecPatch: |", spec_lines(containers)), "the template"};
    case Engine::Buildkite: return {nested("podSpecPatch:", spec_lines(containers)), "the step's kubernetes plugin"};
    case Engine::Arc: return {spec_lines(containers), "the scale set's template.spec"};
    case Engine::Woodpecker:
      return {{"backend_options: {kubernetes: {resources: " + requests_yaml(changed->after) + "}}"}, "the step"};
    default: return {spec_lines(containers), "the pod's spec"};
  }
}

EngineAdvice advice_for_whole_pod(const Recommendation& job) {
  if (job.request == job.estimate.requested) return {};
  return {{"resources: " + requests_yaml({{kCpu, job.request.cpu()}, {kMemory, job.request.memory()}})}};
}

}  // namespace stepdown
