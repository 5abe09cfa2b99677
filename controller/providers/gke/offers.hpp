#pragma once

#include <string>
#include <vector>

#include "controller/providers/gce/compute.hpp"
#include "core/machine/google_catalog.hpp"

namespace stepdown::gke {

// Which of the user's machine types each zone has, read hourly. For one thread.
class Offers {
 public:
  Offers(gce::Compute& compute, std::vector<std::string> allowed) : compute_(compute), allowed_(std::move(allowed)) {}

  // A failure is logged and leaves the last answer: the existing pools can be scaled without it.
  [[nodiscard]] const std::vector<ZoneOffer>& in(const std::string& project, const std::vector<std::string>& zones,
                                                 const std::stop_token& stop);

 private:
  [[nodiscard]] ZoneOffer read(const gce::Zone& zone, const std::stop_token& stop);

  gce::Compute& compute_;
  std::vector<std::string> allowed_;
  std::vector<std::string> zones_;
  std::vector<ZoneOffer> offers_;
  Steady::time_point good_until_;
};

}  // namespace stepdown::gke
