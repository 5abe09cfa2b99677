#include "controller/providers/gce/migs.hpp"

#include <algorithm>
#include <random>

#include "controller/providers/api/provider.hpp"
#include "controller/providers/gce/instance_template.hpp"
#include "core/machine/google.hpp"

namespace stepdown::gce {
namespace {

std::vector<std::string> unused_names(const std::string& base, const std::vector<Instance>& taken, std::size_t count) {
  constexpr std::string_view kLetters = "bcdfghjklmnpqrstvwxz0123456789";
  std::random_device random;
  std::vector<std::string> names;
  while (names.size() < count) {
    std::string name = base + "-";
    for (int letter = 0; letter < 4; ++letter) name += kLetters[random() % kLetters.size()];
    if (std::ranges::count(taken, name, &Instance::id) + std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

bool has_not_started(const Instance& instance) {
  return instance.launch_failure || instance.registration == Registration::NotYet;
}

}  // namespace

CloudView Migs::read(const std::vector<ChosenMig>& chosen, MigListing listing, const std::stop_token& stop) {
  // kube-proxy is a static pod on these nodes.
  CloudView view{.gpu_label = kGkeGpuLabel, .static_pods = {.cpu = Quantity::millis(100), .pods = Quantity::units(1)}};
  std::map<Symbol, Seen> seen;
  for (const ChosenMig& choice : chosen) {
    const Zone& zone = choice.name.zone;
    if (!listing.contains(zone)) listing[zone] = compute_.migs(zone, stop);
    const auto mig = std::ranges::find(listing[zone], choice.name, &Mig::name);
    if (mig == listing[zone].end()) {
      warnings_.give(fmt::format("there is no managed instance group {}", choice.name.id()));
    } else if (!seen.contains(choice.id)) {
      Seen& entry = seen[choice.id] = {choice.name};
      for (const Instance& instance : view.groups.emplace_back(read_group(choice, *mig, stop)).instances) {
        if (has_not_started(instance)) entry.not_started.insert(instance.id);
      }
    }
  }
  if (chosen.empty()) warnings_.give("found no node group to scale");
  const std::scoped_lock lock{mutex_};
  seen_ = std::move(seen);
  return view;
}

Outcome Migs::resize(const Resize& command, const std::stop_token& stop) {
  constexpr int kMaxBatch = 1000;
  const MigName name = last_seen(command.group).name;
  const Mig mig = compute_.mig(name, stop);
  if (mig.target != command.from) return outcome::Outdated{};
  const std::vector<Instance> instances = compute_.instances(name, stop);
  if (command.to > command.from) {
    // Unlike setting the size, adding by name cannot undo what someone else has just added.
    const int count = std::min(command.to - command.from, kMaxBatch);
    compute_.create_instances(name, unused_names(mig.base_instance_name, instances, count), stop);
  } else {
    if (count_live(instances) > 0) return outcome::Outdated{};
    compute_.resize(name, command.to, stop);
  }
  return outcome::Done{};
}

Outcome Migs::delete_instance(const DeleteInstance& command, Deadline send_by, const std::stop_token& stop) {
  const Seen seen = last_seen(command.group);
  if (seen.not_started.contains(command.instance)) {
    // Compute Engine keeps trying. If that has worked since, this is a machine that no one has checked for builds.
    const std::vector<Instance> instances = compute_.instances(seen.name, stop);
    const auto instance = std::ranges::find(instances, command.instance, &Instance::id);
    if (instance == instances.end() || instance->state == InstanceState::Deleting) return outcome::Done{};
    if (!has_not_started(*instance)) return outcome::Outdated{};
  }
  compute_.delete_instance(seen.name, command.instance, send_by, stop);
  return outcome::Done{};
}

NodeGroup Migs::read_group(const ChosenMig& choice, const Mig& mig, const std::stop_token& stop) {
  std::string source = mig.template_path;
  for (const auto& [resource, amount] : choice.huge_pages) source += fmt::format(" {}={}", resource, amount.decimal());
  const GroupTemplate described = templates_.get(
      choice.id, source, [this, mig, pages = choice.huge_pages, stop] { return template_of(mig, pages, stop); });
  // Most of a CI cluster's groups are empty most of the time, and those need no call of their own.
  std::vector<Instance> instances;
  if (mig.target > 0 || !mig.stable) instances = compute_.instances(choice.name, stop, &mig);
  const int live = count_live(instances);
  return {.id = choice.id,
          .min = choice.min,
          .max = choice.max,
          // If they disagree, the group may have changed since it was listed.
          .target = live == mig.target ? mig.target : compute_.mig(choice.name, stop).target,
          .instances = std::move(instances),
          .template_node = described.template_node,
          .options = described.options,
          .autoprovisioned = choice.autoprovisioned,
          .cluster = described.cluster,
          .cannot_grow = choice.cannot_grow,
          .cannot_remove = choice.cannot_remove,
          // When the size falls, Compute Engine chooses which instances go, and need not choose the queued ones.
          .can_lower_target = live == 0 && !choice.cannot_remove,
          .describes_taints = described.describes_taints};
}

GroupTemplate Migs::template_of(const Mig& mig, const ResourceList& huge_pages, const std::stop_token& stop) {
  const JsonReply reply = compute_.instance_template(mig, stop);
  const std::string type = last_segment(reply["properties"]["machineType"].string());
  return decode_instance_template(reply["properties"], mig.name, compute_.machine_type(mig.name.zone, type, stop),
                                  huge_pages);
}

Migs::Seen Migs::last_seen(const Symbol& group) {
  const std::scoped_lock lock{mutex_};
  const auto found = seen_.find(group);
  if (found == seen_.end())
    throw CloudError(ErrorClass::Refused, "notFound", fmt::format("there is no group {}", group));
  return found->second;
}

}  // namespace stepdown::gce
