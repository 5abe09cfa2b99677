#include "cli/flags/provider_flags.hpp"

#include <algorithm>

#include "cli/flags/flag_types.hpp"
#include "controller/providers/common/syntax.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown {
namespace {

void add_provider_flag(Command& command, const ProviderFlag& flag) {
  const auto add_names = [&](std::vector<std::string>* target) {
    const auto set = [target](const std::string& text) {
      const std::vector<std::string_view> names = split(text, ',');
      if (names.empty()) throw Error("expected one or more, separated by commas");
      target->assign(names.begin(), names.end());
    };
    command.add({flag.name, "NAME,...", "as below", fmt::format("{}: {}.", flag.help, fmt::join(*target, ", ")), set});
  };
  match(
      flag.target, [&](bool* target) { command.add(flag.name, *target, flag.help); },
      [&](std::int32_t* target) { add_amount(command, flag.name, *target, flag.help); }, add_names);

  // Where another provider has declared it too, the one flag sets both targets.
  const auto first = std::ranges::find(command.flags, flag.name, &Flag::name);
  if (&*first == &command.flags.back()) return;
  first->set = [theirs = first->set, ours = command.flags.back().set](const std::string& text) {
    theirs(text);
    ours(text);
  };
  command.flags.pop_back();
}

}  // namespace

void ProviderFlags::add_to(Command& command) {
  command.group = "Node groups";
  std::vector<std::pair<std::string, std::string>> choices{{"none", "none"}};
  for (const ProviderKind& kind : kinds_) choices.emplace_back(kind.name, kind.name);
  command.add_choice("cloud-provider", name_, choices, "Who adds and removes nodes. With none, no one does.");
  command.add("cloud-config", groups_.cloud_config, "The provider's own settings.").type = "FILE";
  command.add("nodes", groups_.nodes, "A group, and the bounds of its size.").type = "MIN:MAX:NAME";
  command.add("node-group-auto-discovery", groups_.auto_discovery, "How the provider finds more groups.").type = "SPEC";
  command.add("cluster-name", groups_.cluster_name,
              "This cluster's name at the provider, which tells its groups from another cluster's.");
  for (const ProviderKind& kind : kinds_) {
    for (const ProviderFlag& flag : kind.flags) {
      command.group = fmt::format("With --cloud-provider={}", fmt::join(kinds_with(flag.name), " or "));
      add_provider_flag(command, flag);
    }
  }
}

void ProviderFlags::settle(const Command& command, ControllerOptions& options) const {
  for (const ProviderKind& kind : kinds_) {
    for (const ProviderFlag& flag : kind.flags) {
      const std::vector<std::string> owners = kinds_with(flag.name);
      if (flag.exclusive && *std::get<bool*>(flag.target) && std::ranges::count(owners, name_) == 0) {
        throw UsageError("--{} needs --cloud-provider={}", flag.name, fmt::join(owners, " or "));
      }
    }
  }
  const ProviderKind* kind = chosen();
  if (kind == nullptr) {
    for (const char* flag : {"nodes", "node-group-auto-discovery", "cloud-config"}) {
      if (was_given(command, flag)) throw UsageError("--{} needs a --cloud-provider", flag);
    }
    return;
  }
  if (!was_given(command, "ignore-cluster-autoscaler-lease")) {
    options.ignore_autoscaler_lease = kind->platform_holds_lease;
  }
  options.make_provider = [this, kind, &options](const kube::Client& cluster, std::function<bool()> may_write) {
    return kind->make(
        {groups_, cluster, options.rate_limit, options.policy.scan_interval, options.dry_run, std::move(may_write)});
  };
}

std::shared_ptr<const CloudView> ProviderFlags::offline_view(const All<Node>& cluster_nodes) const {
  const ProviderKind* kind = chosen();
  if (kind == nullptr || !kind->offline_view) return nullptr;
  return std::make_shared<const CloudView>(kind->offline_view(groups_, cluster_nodes));
}

const ProviderKind* ProviderFlags::chosen() const {
  const auto kind = std::ranges::find(kinds_, name_, &ProviderKind::name);
  return kind != kinds_.end() ? &*kind : nullptr;
}

std::vector<std::string> ProviderFlags::kinds_with(const std::string& flag) const {
  std::vector<std::string> names;
  for (const ProviderKind& kind : kinds_) {
    if (std::ranges::count(kind.flags, flag, &ProviderFlag::name) > 0) names.push_back(kind.name);
  }
  return names;
}

}  // namespace stepdown
