#pragma once

// Managed instance groups as node groups: what the gce and gke providers share.

#include <map>
#include <mutex>
#include <vector>

#include "controller/providers/cloud/advice.hpp"
#include "controller/providers/cloud/group_templates.hpp"
#include "controller/providers/gce/compute.hpp"

namespace stepdown::gce {

// A group that the user wants scaled.
struct ChosenMig {
  MigName name;
  int min = 0;
  int max = 0;
  Symbol id = name.id();
  bool autoprovisioned = false;
};

// The groups that exist, zone by zone.
using MigListing = std::map<Zone, std::vector<Mig>>;

class Migs {
 public:
  explicit Migs(Compute& compute) : compute_(compute) {}

  // Of two with one name, the first counts. Lists the zones that `listing` lacks. For one thread.
  [[nodiscard]] CloudView read(const std::vector<ChosenMig>& chosen, MigListing listing, const std::stop_token& stop);

  [[nodiscard]] Outcome resize(const Resize& command, const std::stop_token& stop);
  [[nodiscard]] Outcome delete_instance(const DeleteInstance& command, const std::stop_token& stop);

 private:
  [[nodiscard]] GroupTemplate template_of(const Mig& mig, const std::stop_token& stop);
  [[nodiscard]] MigName name_of(const Symbol& group);

  Compute& compute_;
  GroupTemplates templates_;
  OneTimeWarnings warnings_;
  std::mutex mutex_;
  std::map<Symbol, MigName> names_;  // of the last read
};

}  // namespace stepdown::gce
