#include "cli/commands/one_pass.hpp"

#include "controller/price_warnings.hpp"
#include "controller/priorities.hpp"
#include "controller/reporting/saved_scale_up.hpp"
#include "core/loop/margins.hpp"
#include "io/codec/files.hpp"
#include "io/log/log.hpp"
#include "io/os/clock.hpp"

namespace stepdown {
namespace {

void wait_until(const std::function<bool()>& done, std::string_view what) {
  constexpr Duration kLimit = 60s;
  for (const auto start = Steady::now(); !done(); sleep_for({}, 50ms)) {
    if (since(start) > kLimit) throw Error("could not read {} within {}", what, format_duration(kLimit));
  }
}

Snapshot read_files(const ControllerFlags& flags) {
  Snapshot snapshot{read_objects(flags.source.files)};
  snapshot.cloud = flags.provider().offline_view(snapshot.objects.nodes);
  if (!snapshot.cloud && flags.options().make_provider) {
    log::warn(
        "with -f the provider {} is not asked, so nothing is bought and every node counts as managed; "
        "--cloud-provider=simulated can describe its groups",
        flags.provider().name());
  }
  return snapshot;
}

Snapshot read_cluster(const kube::Config& config, const ControllerOptions& options, Policy& policy, Memory& memory) {
  const kube::Client client{config, options.rate_limit};
  if (!options.make_provider) return {list_objects(client)};

  const auto provider = options.make_provider(client, [] { return false; });
  Objects objects = list_objects(client);
  if (std::ranges::count(policy.up.expanders, Expander::Priority) > 0) {
    PriorityWatch priorities{client, policy.home_namespace.str()};
    wait_until([&] { return priorities.synced(); }, "the priority expander's ConfigMap");
    if (const auto invalid = priorities.update(policy.up.priorities)) log::warn("{}", invalid->message);
  }
  wait_until([&] { return provider->view() != nullptr; }, "the provider's node groups");
  try {
    memory.up.restore(read_saved_scale_up(client, options.reporting().status));
  } catch (const Error& error) {
    log::warn("planning without what the controller has learned of node groups: {}", error.what());
  }
  return {std::move(objects), provider->view()};
}

}  // namespace

void OnePass::add_to(Command& command) {
  add_source_flags(command, flags.source);
  add_output_flag(command, format);
  flags.add_to(command);
}

Report OnePass::run() const {
  Policy policy = with_margins(flags.options().policy);
  policy.cluster.trusts_timestamps = true;
  const bool from_files = !flags.source.files.empty();
  policy.down.drain.owners_at_hand = !from_files;
  Memory memory;
  Snapshot snapshot = from_files ? read_files(flags) : read_cluster(flags.cluster(), flags.options(), policy, memory);
  if (snapshot.cloud) warn_of_unknown_groups(policy.up, *snapshot.cloud);
  return {std::move(snapshot), memory, policy, steady_now()};
}

}  // namespace stepdown
