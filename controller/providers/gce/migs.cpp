#include "controller/providers/gce/migs.hpp"

#include <algorithm>
#include <random>

#include "controller/providers/cloud/polling.hpp"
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

}  // namespace

CloudView Migs::read(const std::vector<ChosenMig>& chosen, MigListing listing, const std::stop_token& stop) {
  // kube-proxy is a static pod on these nodes.
  CloudView view{.gpu_label = kGkeGpuLabel, .static_pods = {.cpu = Quantity::millis(100), .pods = Quantity::units(1)}};
  std::map<Symbol, MigName> names;
  for (const ChosenMig& choice : chosen) {
    const Zone& zone = choice.name.zone;
    if (!listing.contains(zone)) listing[zone] = compute_.migs(zone, stop);
    const auto mig = std::ranges::find(listing[zone], choice.name, &Mig::name);
    if (mig == listing[zone].end()) {
      warnings_.give(fmt::format("there is no managed instance group {}", choice.name.id()));
    } else if (names.emplace(choice.id, choice.name).second) {
      auto [template_node, options] =
          templates_.get(choice.id, mig->template_path, [this, copy = *mig, stop] { return template_of(copy, stop); });
      // Most of a CI cluster's groups are empty most of the time, and those need no call of their own.
      std::vector<Instance> instances;
      if (mig->target > 0 || !mig->stable) instances = compute_.instances(choice.name, stop);
      // If they disagree, the group has changed since it was listed.
      const int target = count_live(instances) == mig->target ? mig->target : compute_.mig(choice.name, stop).target;
      view.groups.push_back({choice.id, choice.min, choice.max, target, std::move(instances), std::move(template_node),
                             options, choice.autoprovisioned});
    }
  }
  if (chosen.empty()) warnings_.give("found no node group to scale");
  const std::scoped_lock lock{mutex_};
  names_ = std::move(names);
  return view;
}

Outcome Migs::resize(const Resize& command, const std::stop_token& stop) {
  constexpr int kMaxBatch = 1000;
  const MigName name = name_of(command.group);
  const Mig mig = compute_.mig(name, stop);
  if (mig.target != command.from) return outcome::Outdated{};
  const std::vector<Instance> instances = compute_.instances(name, stop);
  if (command.to > command.from) {
    // Unlike setting the size, adding by name cannot undo what someone else has just added.
    const int count = std::min(command.to - command.from, kMaxBatch);
    compute_.create_instances(name, unused_names(mig.base_instance_name, instances, count), stop);
  } else {
    if (count_live(instances) > command.to) return outcome::Outdated{};
    compute_.resize(name, command.to, stop);
  }
  return outcome::Done{};
}

Outcome Migs::delete_instance(const DeleteInstance& command, const std::stop_token& stop) {
  compute_.delete_instance(name_of(command.group), command.instance, stop);
  return outcome::Done{};
}

GroupTemplate Migs::template_of(const Mig& mig, const std::stop_token& stop) {
  const JsonReply reply = compute_.instance_template(mig, stop);
  const std::string type = last_segment(reply["properties"]["machineType"].string());
  return decode_instance_template(reply["properties"], mig.name, compute_.machine_type(mig.name.zone, type, stop));
}

MigName Migs::name_of(const Symbol& group) {
  const std::scoped_lock lock{mutex_};
  const auto found = names_.find(group);
  if (found == names_.end())
    throw CloudError(ErrorClass::Refused, "notFound", fmt::format("there is no group {}", group));
  return found->second;
}

}  // namespace stepdown::gce
