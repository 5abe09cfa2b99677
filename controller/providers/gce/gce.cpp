#include "controller/providers/gce/gce.hpp"

#include "controller/providers/cloud/polling.hpp"
#include "controller/providers/common/syntax.hpp"
#include "controller/providers/gce/discovery.hpp"
#include "controller/providers/gce/migs.hpp"
#include "core/machine/google.hpp"
#include "core/model/overloaded.hpp"

namespace stepdown::gce {
namespace {

class GceCloud final : public Cloud {
 public:
  GceCloud(const ProviderSettings& settings, bool regional)
      : regional_(regional),
        cluster_name_(settings.cluster_name),
        account_(settings.cloud_config),
        compute_(account_, settings.may_write) {
    for (const std::string& text : settings.nodes) {
      const NodeRange bounds = parse_node_range(text);
      named_.push_back({MigName::parse(bounds.name), bounds.min, bounds.max});
    }
    for (const std::string& text : settings.auto_discovery) rules_.emplace_back(text);
    if (named_.empty() && rules_.empty()) throw Error("the gce provider needs --nodes or --node-group-auto-discovery");
  }

  CloudView read(const std::stop_token& stop) override {
    if (!rules_.empty() && zones_.empty()) zones_ = zones_to_search(stop);
    std::vector<ChosenMig> chosen = named_;
    MigListing listing;
    for (const Zone& zone : zones_) {
      for (const Mig& mig : listing[zone] = compute_.migs(zone, stop)) {
        for (const DiscoveryRule& rule : rules_) {
          if (rule.matches(mig.name.name)) chosen.push_back({mig.name, rule.min, rule.max});
        }
      }
    }
    CloudView view = migs_.read(chosen, std::move(listing), stop);
    view.cluster = cluster_name_;
    return view;
  }

  Outcome apply(const CloudCommand& command, const std::stop_token& stop) override {
    return match(
        command, [&](const Resize& resize) { return migs_.resize(resize, stop); },
        [&](const DeleteInstance& deletion) {
          return migs_.delete_instance(deletion, Steady::now() + kMaxDeletionDelay, stop);
        },
        [](const auto&) { return unsupported_command(); });
  }

 private:
  std::vector<Zone> zones_to_search(const std::stop_token& stop) {
    const Zone home{account_.project(stop), account_.zone(stop)};
    return regional_ ? compute_.zones(home.project, google_region(home.name), stop) : std::vector{home};
  }

  bool regional_;
  Symbol cluster_name_;
  std::vector<ChosenMig> named_;
  std::vector<DiscoveryRule> rules_;
  std::vector<Zone> zones_;
  Account account_;
  Compute compute_;
  Migs migs_{compute_};
};

}  // namespace

ProviderKind provider_kind() {
  const auto regional = std::make_shared<bool>(false);
  const auto make = [regional](const ProviderSettings& settings) {
    return poll(std::make_unique<GceCloud>(settings, *regional), settings.scan_interval);
  };
  return {.name = "gce", .flags = {regional_flag(*regional)}, .make = make};
}

ProviderFlag regional_flag(bool& target) {
  return {"regional", &target, "Look for groups, or for the GKE cluster, in the region and not only the zone.", true};
}

MachineType look_up_machine_type(const std::string& name, const std::string& zone, const std::string& project) {
  if (auto custom = custom_machine_type(name)) return *custom;
  Account account{""};
  return Compute{account}.machine_type({project.empty() ? account.project({}) : project, zone}, name, {});
}

}  // namespace stepdown::gce
