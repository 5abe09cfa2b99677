#include "controller/providers/clusterapi/fleet.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "controller/providers/common/template_node.hpp"

namespace stepdown::capi {
namespace {

using MachinesByOwner = std::map<std::optional<Ref>, All<Machine>>;

Member member_for(std::string id, const std::shared_ptr<const Machine>& machine) {
  Instance instance{.id = std::move(id), .provider_id = machine->provider_id, .node = machine->node};
  instance.registration = machine->node.empty() ? Registration::NotYet : Registration::Done;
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
    Instance& instance = fleet.members.back().instance;
    instance.provider_id = id;
    if (found == by_id.end()) instance.cannot_remove = "it has no Machine, so it cannot be singled out";
  }
}

// A Machine does not name the template that it was cloned from, so only its set's can be compared.
std::optional<std::string> drift_of(const Machine& machine, const Scalable& set, const Scalable& group) {
  if (!machine.version.empty() && !group.version.empty() && machine.version != group.version) {
    return fmt::format("it runs Kubernetes {}, not {}", machine.version, group.version);
  }
  if (!set.machine_template || !group.machine_template || set.machine_template->name == group.machine_template->name) {
    return std::nullopt;
  }
  return fmt::format("it was made from the template {}, not {}", set.machine_template->name,
                     group.machine_template->name);
}

// Returns whether the set has or wants machines.
bool add_set_members(Fleet& fleet, const Scalable& set, const All<Machine>& machines, int rank = 0) {
  for (const auto& machine : machines) {
    Member& member = fleet.members.emplace_back(member_for(machine->name, machine));
    member.instance.drift = drift_of(*machine, set, *fleet.scalable);
    member.set_rank = rank;
  }
  const auto live = std::ranges::count(machines, false, &Machine::deleting);
  fleet.shrinking = fleet.shrinking || live > set.replicas;
  if (set.paused) fleet.cannot_scale = fmt::format("{} is paused", set.ref.str());
  return live > 0 || set.replicas > 0;
}

// Under OnDelete the outdated sets shrink first, from the oldest. After a rollback the current set may be older still.
All<Scalable> in_shrinking_order(All<Scalable> sets, const Scalable& group) {
  std::ranges::sort(sets, {}, [](const auto& set) { return std::tie(set->created, set->ref); });
  auto current = sets.end();
  for (auto each = sets.begin(); each != sets.end(); ++each) {
    const Scalable& set = **each;
    if (set.machine_template != group.machine_template || set.version != group.version) continue;
    if (current == sets.end() || set.revision >= (*current)->revision) current = each;
  }
  if (current != sets.end()) std::rotate(current, current + 1, sets.end());
  return sets;
}

void add_deployment_members(Fleet& fleet, const All<Scalable>& sets, MachinesByOwner& machines) {
  int active_sets = 0;
  int rank = 0;
  for (const auto& set : in_shrinking_order(sets, *fleet.scalable)) {
    if (add_set_members(fleet, *set, machines[set->ref], rank)) ++active_sets;
    if (fleet.scalable->shrinks_oldest_set) ++rank;
  }
  fleet.rolling_out = active_sets > 1;
}

// How many machines of each rank the replicas no longer cover.
std::map<int, int> surplus_by_rank(const Fleet& fleet) {
  std::map<int, int> shares;
  if (fleet.rolling_out && !fleet.scalable->shrinks_oldest_set) return shares;  // a rollout's surge is no decrement
  for (const Member& member : fleet.members) shares[member.set_rank] += member.live() ? 1 : 0;
  int left = fleet.surplus;
  for (auto& [rank, share] : shares) {
    share = std::min(share, left);
    left -= share;
  }
  return shares;
}

void find_doomed(Fleet& fleet) {
  std::ranges::sort(fleet.members, {}, [](const Member& member) -> const std::string& { return member.instance.id; });
  fleet.surplus = static_cast<int>(std::ranges::count_if(fleet.members, &Member::live)) - fleet.scalable->replicas;
  fleet.shrinking = fleet.shrinking || fleet.surplus > 0;
  const MarkEffect effect = fleet.scalable->mark_effect;
  std::map<int, int> places = surplus_by_rank(fleet);
  for (Member& member : fleet.members) {
    if (member.mark() == Mark::None || effect == MarkEffect::None) continue;
    member.doomed = effect == MarkEffect::GoesAtOnce || places[member.set_rank] > 0;
    --places[member.set_rank];
    if (member.doomed) member.instance.state = InstanceState::Deleting;
  }
}

// The next decrement reaches one MachineSet, which would end a machine of its own for a mark in another.
void protect_later_sets(Fleet& fleet) {
  const Member* first = nullptr;
  for (const Member& member : fleet.members) {
    if (member.live() && !member.doomed && (first == nullptr || member.set_rank < first->set_rank)) first = &member;
  }
  for (Member& member : fleet.members) {
    if (first == nullptr || member.set_rank <= first->set_rank) continue;
    member.instance.cannot_remove =
        fmt::format("the strategy OnDelete ends the machines of {} first", first->machine->owner.value().str());
  }
}

// Someone else's mark would take the decrement that is meant for another machine.
void protect_from_foreign_marks(Fleet& fleet) {
  std::vector<const Machine*> marked;
  for (const Member& member : fleet.members) {
    if (member.mark() == Mark::Foreign && !member.doomed) marked.push_back(member.machine.get());
  }
  for (Member& member : fleet.members) {
    const auto other = std::ranges::find_if(marked, [&](const Machine* each) { return each != member.machine.get(); });
    if (other == marked.end() || member.instance.cannot_remove) continue;
    member.instance.cannot_remove = fmt::format("{} is annotated delete-machine, and might go instead", (*other)->name);
  }
}

std::optional<std::string> why_replicas_are_ignored(const Scalable& group, const Clusters& clusters) {
  if (group.paused) return "it is paused";
  if (group.replicas_managed) return "it is annotated replicas-managed-by, so something else sets its replicas";
  const auto cluster = clusters.find({group.ref.ns, group.cluster});
  if (cluster == clusters.end()) return std::nullopt;
  if (cluster->second.paused) return "its Cluster is paused";
  if (cluster->second.fixed_replicas.contains({group.ref.kind, group.topology_name})) {
    return "its Cluster's topology states its replicas, and would restore them";
  }
  return std::nullopt;
}

}  // namespace

bool Fleet::settled() const { return surplus == std::ranges::count_if(members, &Member::doomed); }

std::optional<std::string> Fleet::cannot_remove() const {
  if (cannot_scale) return cannot_scale;
  if (scalable->mark_effect == MarkEffect::None) {
    return "its infrastructure provider is not known to honor delete-machine, so the cloud would choose which machine "
           "goes";
  }
  if (rolling_out && !scalable->shrinks_oldest_set)
    return "it is in a rollout, when a decrement may reach any MachineSet";
  return std::nullopt;
}

// A pool does not list the instances that are being launched. A marked Machine would go before one made just now.
// In a rollout the missing machines and the decrement may belong to different MachineSets.
bool Fleet::can_lower_target() const {
  return scalable->ref.kind != Kind::MachinePool && !rolling_out && !cannot_remove() &&
         std::ranges::all_of(members, [](const Member& member) { return member.mark() == Mark::None; });
}

All<Machine> Fleet::stale_marks() const {
  All<Machine> stale;
  for (const Member& member : members) {
    // While Cluster API is choosing whom to delete, lifting a mark would make it choose another.
    if (member.mark() == Mark::Ours && !member.doomed && !shrinking) stale.push_back(member.machine);
  }
  return stale;
}

std::vector<Fleet> group_machines(const Inventory& inventory) {
  MachinesByOwner machines;
  std::map<std::optional<Ref>, All<Scalable>> owned;
  for (const auto& machine : inventory.machines) machines[machine->owner].push_back(machine);
  for (const auto& scalable : inventory.scalables) owned[scalable->owner].push_back(scalable);

  All<Scalable> tops = owned[std::nullopt];
  std::ranges::sort(tops, {}, &Scalable::ref);
  std::vector<Fleet> fleets;
  for (const auto& top : tops) {
    Fleet& fleet = fleets.emplace_back(Fleet{top});
    switch (top->ref.kind) {
      case Kind::MachinePool: add_pool_members(fleet, machines[top->ref]); break;
      case Kind::MachineSet: add_set_members(fleet, *top, machines[top->ref]); break;
      case Kind::MachineDeployment: add_deployment_members(fleet, owned[top->ref], machines); break;
    }
    if (auto why = why_replicas_are_ignored(*top, inventory.clusters)) fleet.cannot_scale = std::move(why);
    find_doomed(fleet);
    protect_later_sets(fleet);
    protect_from_foreign_marks(fleet);
  }
  return fleets;
}

NodeGroup node_group_of(const Fleet& fleet) {
  const Scalable& scalable = *fleet.scalable;
  NodeGroup group{.id = scalable.ref.str(),
                  .min = scalable.min,
                  .max = scalable.max,
                  .target = scalable.replicas,
                  .options = scalable.options,
                  .cluster = scalable.cluster,
                  .cannot_grow = fleet.cannot_scale,
                  .cannot_remove = fleet.cannot_remove(),
                  .can_lower_target = fleet.can_lower_target()};
  for (const Member& member : fleet.members) {
    Instance& instance = group.instances.emplace_back(member.instance);
    // A launch failure invites a deletion, which here might end another machine.
    if (group.cannot_remove || instance.cannot_remove) instance.launch_failure.reset();
  }
  return group;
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
