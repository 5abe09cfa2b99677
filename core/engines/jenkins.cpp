#include <algorithm>
#include <array>

#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"

namespace stepdown::engines {
namespace {

// A multibranch project has a job for each branch, and only its name tells that from a job in a folder.
bool is_branch(std::string_view name) {
  constexpr std::array kTrunks{"main", "master", "develop"};
  const bool is_request =
      (name.starts_with("PR-") || name.starts_with("MR-")) && is_number(name.substr(3, name.find('-', 3) - 3));
  // Jenkins escapes the slash of "feature/login" in the job's name, and escapes that again in a URL.
  const bool has_slash = name.find("%2F") != std::string_view::npos || name.find("%252F") != std::string_view::npos;
  return is_request || has_slash || std::ranges::count(kTrunks, name) > 0;
}

std::string_view without_branch(std::string_view job, std::string_view separator) {
  const std::size_t last = job.rfind(separator);
  return last != std::string_view::npos && is_branch(job.substr(last + separator.size())) ? job.substr(0, last) : job;
}

// "job/team/job/app/job/PR-812/17/" is a run of "job/team/job/app".
std::string_view job_of_run(std::string_view url) {
  if (url.ends_with('/')) url.remove_suffix(1);
  return without_branch(url.substr(0, url.rfind('/')), "/job/");
}

// A podTemplate that states no label gets one such as "team_app_17-x7k2p". Nothing for any other label.
std::optional<std::string_view> job_of_generated_label(std::string_view label) {
  constexpr std::size_t kSuffix = std::string_view{"-x7k2p"}.size();
  if (label.size() < kSuffix || label[label.size() - kSuffix] != '-') return std::nullopt;
  label.remove_suffix(kSuffix);
  const std::size_t last = label.rfind('_');
  if (last == std::string_view::npos || !is_number(label.substr(last + 1))) return std::nullopt;
  return without_branch(label.substr(0, last), "_");
}

// All the podTemplates of a build have one runUrl. Their containers tell them apart, or a label that their author
// chose.
std::string template_of(const PodMetadata& pod, const std::string& chosen_label) {
  std::vector<std::string> parts{chosen_label};
  std::ranges::copy_if(pod.containers, std::back_inserter(parts), [&](const std::string& name) {
    return name != traits_of(Engine::Jenkins).main_container && name != chosen_label && !is_injected_sidecar(name);
  });
  return joined(std::move(parts), "+");
}

}  // namespace

std::optional<Classification> jenkins(const PodMetadata& pod) {
  if (!pod.has_label("jenkins/label")) return std::nullopt;
  const std::string label = pod.label("jenkins/label");
  const std::string run = pod.annotation("runUrl");
  const std::optional<std::string_view> labelled = job_of_generated_label(label);
  // An agent of a static template names no job, but the template's label recurs.
  Work work{.engine = Engine::Jenkins, .role = Role::Build, .job = label};
  if (run.empty() && !labelled) return Classification{work, {.run = run}};
  const std::string job{run.empty() ? *labelled : job_of_run(run)};
  work.job = joined({job, template_of(pod, labelled ? "" : recurring_part(label))}, ":");
  return Classification{work, {.run = run}};
}

}  // namespace stepdown::engines
