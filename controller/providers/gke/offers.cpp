#include "controller/providers/gke/offers.hpp"

#include <algorithm>

#include "core/machine/google.hpp"

namespace stepdown::gke {

const std::vector<ZoneOffer>& Offers::in(const std::string& project, const std::vector<std::string>& zones,
                                         const std::stop_token& stop) {
  if (zones == zones_ && Steady::now() < good_until_) return offers_;
  zones_ = zones;
  try {
    std::vector<ZoneOffer> offers;
    for (const std::string& zone : zones) offers.push_back(read({project, zone}, stop));
    offers_ = std::move(offers);
    good_until_ = Steady::now() + 1h;
  } catch (const Error& error) {
    log::warn("cannot read the machine types for new pools: {}", error.what());
    good_until_ = Steady::now() + 30s;
  }
  return offers_;
}

ZoneOffer Offers::read(const gce::Zone& zone, const std::stop_token& stop) {
  ZoneOffer offer{.zone = zone.name, .gpu_types = compute_.accelerator_types(zone, stop)};
  const std::vector<MachineType> all = compute_.machine_types(zone, stop);
  std::vector<std::string_view> missing;
  for (const std::string& name : allowed_) {
    const auto listed = std::ranges::find(all, name, &MachineType::name);
    if (const auto type = listed != all.end() ? *listed : custom_machine_type(name)) {
      offer.machine_types.push_back(*type);
    } else {
      missing.push_back(name);
    }
  }
  if (!missing.empty()) log::info("{} does not offer {}", zone.name, fmt::join(missing, ", "));
  return offer;
}

}  // namespace stepdown::gke
