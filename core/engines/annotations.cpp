#include <algorithm>
#include <set>

#include "core/engines/engines.hpp"
#include "core/engines/names.hpp"
#include "core/model/node.hpp"

namespace stepdown::engines {
namespace {

std::optional<Role> parse_role(std::string_view name) {
  for (const Role role : {Role::Build, Role::Anchor, Role::Follower, Role::Service}) {
    if (name == name_of(role)) return role;
  }
  return std::nullopt;
}

// Container names hold neither commas nor spaces.
std::set<std::string_view> listed_names(std::string_view list) {
  std::set<std::string_view> names;
  while (!list.empty()) {
    const std::size_t end = std::min(list.find_first_of(", \t\r\n"), list.size());
    names.insert(list.substr(0, end));
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return names;
}

void assign_role(Role role, const PodMetadata& pod, Work& work, Ties& ties) {
  const bool tied = role == Role::Anchor || role == Role::Follower;
  work.role = role;
  ties.anchor = tied ? ties.run : Symbol{};
  work.placeholder = false;
  work.may_lead = false;
  work.anchor_term.reset();
  const auto term = std::ranges::find(pod.affinity, kHostnameLabel, &PodAffinityTerm::topology_key);
  if (role == Role::Follower && term != pod.affinity.end())
    work.anchor_term = static_cast<std::uint32_t>(term - pod.affinity.begin());
}

}  // namespace

void apply_annotations(const PodMetadata& pod, Work& work, Ties& ties) {
  const auto override_with = [&](std::string_view key, Symbol& field) {
    if (const std::string value = pod.annotation(key); !value.empty()) field = value;
  };
  override_with("stepdown.dev/job", work.job);
  override_with("stepdown.dev/run", ties.run);
  override_with("stepdown.dev/run-kind", work.run_kind);

  if (const std::optional<std::string> list = pod.find_annotation("stepdown.dev/in-turn")) {
    const std::set<std::string_view> names = listed_names(*list);
    work.in_turn = containers_where(pod, [&](std::string_view name) { return names.contains(name); });
  }

  const std::optional<Role> role = parse_role(pod.annotation("stepdown.dev/role"));
  if (role && *role != work.role) assign_role(*role, pod, work, ties);
  if (work.role == Role::None && (!work.job.empty() || !ties.run.empty())) work.role = Role::Build;
  if (work.role != Role::None && work.engine == Engine::None) work.engine = Engine::Annotated;
}

}  // namespace stepdown::engines
