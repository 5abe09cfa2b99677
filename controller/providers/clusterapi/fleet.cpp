#include "controller/providers/clusterapi/fleet.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "controller/providers/common/template_node.hpp"

namespace stepdown::capi {
namespace {

Member member_for(std::string id, const std::shared_ptr<const Machine>& machine) {
  Instance instance{.id = std::move(id), .provider_id = machine->provider_id, .node = machine->node};
  if (machine->deleting) {
    instance.state = InstanceState::Deleting;
  } else if (machine->node.empty()) {
    instance.state = InstanceState::Creating;
    if (machine->failure) instance.launch_failure = {"ProvisioningFailed", *machine->failure};
  }
  return {std::move(instance), machine};
}

// Infrastructure providers spell one ID in several ways, but end it alike. Azure's scale sets end in a mere index.
std::string_view normalize_provider_id(std::string_view provider_id) {
  const bool scale_set = provider_id.find("/virtualMachineScaleSets/") != std::string_view::npos;
  return scale_set ? provider_id : provider_id.substr(provider_id.rfind('/') + 1);
}

void add_pool_members(Fleet& fleet, const All<Machine>& machines) {
  std::unordered_map<std::string_view, std::shared_ptr<const Machine>> by_id;
  for (const auto& machine : machines) by_id.emplace(normalize_provider_id(machine->provider_id), machine);
  for (const std::string& id : fleet.scalable->provider_ids) {
    const auto found = by_id.find(normalize_provider_id(id));
    fleet.members.push_back(found != by_id.end() ? member_for(id, found->second) : Member{{.id = id}});
    fleet.members.back().instance.provider_id = id;
  }
}

// Returns whether the set has or wants machines.
bool add_set_members(Fleet& fleet, const Scalable& set, const All<Machine>& machines) {
  for (const auto& machine : machines) fleet.members.push_back(member_for(machine->name, machine));
  const auto live = std::ranges::count(machines, false, &Machine::deleting);
  fleet.shrinking = fleet.shrinking || live > set.replicas;
  return live > 0 || set.replicas > 0;
}

void find_doomed(Fleet& fleet) {
  std::ranges::sort(fleet.members, {}, [](const Member& member) -> const std::string& { return member.instance.id; });
  fleet.surplus = static_cast<int>(std::ranges::count_if(fleet.members, &Member::live)) - fleet.scalable->replicas;
  fleet.shrinking = fleet.shrinking || fleet.surplus > 0;
  int places = fleet.rolling_out ? 0 : fleet.surplus;  // a rollout's surge is no decrement
  for (Member& member : fleet.members) {
    member.doomed = member.mark() != Mark::None && places-- > 0;
    if (member.doomed) member.instance.state = InstanceState::Deleting;
  }
}

}  // namespace

All<Machine> Fleet::stale_marks() const {
  All<Machine> stale;
  for (const Member& member : members) {
    // While Cluster API is choosing whom to delete, lifting a mark would make it choose another.
    if (member.mark() == Mark::Ours && !shrinking) stale.push_back(member.machine);
  }
  return stale;
}

std::vector<Fleet> group_machines(const Inventory& inventory) {
  std::map<std::optional<Ref>, All<Machine>> machines;
  std::map<std::optional<Ref>, All<Scalable>> owned;
  for (const auto& machine : inventory.machines) machines[machine->owner].push_back(machine);
  for (const auto& scalable : inventory.scalables) owned[scalable->owner].push_back(scalable);

  All<Scalable> tops = owned[std::nullopt];
  std::ranges::sort(tops, {}, &Scalable::ref);
  std::vector<Fleet> fleets;
  for (const auto& top : tops) {
    Fleet& fleet = fleets.emplace_back(Fleet{top});
    int active_sets = 0;
    switch (top->ref.kind) {
      case Kind::MachinePool: add_pool_members(fleet, machines[top->ref]); break;
      case Kind::MachineSet: add_set_members(fleet, *top, machines[top->ref]); break;
      case Kind::MachineDeployment:
        for (const auto& set : owned[top->ref]) active_sets += add_set_members(fleet, *set, machines[set->ref]) ? 1 : 0;
    }
    fleet.rolling_out = active_sets > 1;
    find_doomed(fleet);
  }
  return fleets;
}

NodePtr template_node_of(const Scalable& scalable, const NodeTraits& machine_template,
                         const std::string& default_arch) {
  NodeTraits traits = scalable.traits;
  traits.capacity.fill_from(machine_template.capacity);
  traits.labels.fill_from(machine_template.labels);
  if (!default_arch.empty()) traits.labels.fill_from({{"kubernetes.io/arch", default_arch}});
  const bool sized = traits.capacity.get(kCpu) > Quantity{} && traits.capacity.get(kMemory) > Quantity{};
  if (!sized || !scalable.fault.empty()) return nullptr;
  return plain_template_node(scalable.ref.name + "-template", traits.capacity, traits.labels, traits.taints);
}

}  // namespace stepdown::capi
