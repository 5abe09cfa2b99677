#pragma once

// Managed instance groups as node groups: what the gce and gke providers share.

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "controller/providers/cloud/group_templates.hpp"
#include "controller/providers/cloud/warnings.hpp"
#include "controller/providers/gce/compute.hpp"

namespace stepdown::gce {

// A group that the user wants scaled.
struct ChosenMig {
  MigName name;
  int min = 0;
  int max = 0;
  Symbol id = name.id();
  bool autoprovisioned = false;
  std::optional<std::string> cannot_grow;
  std::optional<std::string> cannot_remove;
  ResourceList huge_pages;
};

// The groups that exist, zone by zone.
using MigListing = std::map<Zone, std::vector<Mig>>;

class Migs {
 public:
  explicit Migs(Compute& compute) : compute_(compute) {}

  // Of two with one name, the first counts. Lists the zones that `listing` lacks. For one thread.
  [[nodiscard]] CloudView read(const std::vector<ChosenMig>& chosen, MigListing listing, const std::stop_token& stop);

  [[nodiscard]] Outcome resize(const Resize& command, const std::stop_token& stop);
  [[nodiscard]] Outcome delete_instance(const DeleteInstance& command, Deadline send_by, const std::stop_token& stop);

 private:
  // What the last read showed of a group.
  struct Seen {
    MigName name;
    std::set<std::string> not_started;  // its instances that had failed to launch, or had yet to
  };

  [[nodiscard]] NodeGroup read_group(const ChosenMig& choice, const Mig& mig, const std::stop_token& stop);
  [[nodiscard]] GroupTemplate template_of(const Mig& mig, const ResourceList& huge_pages, const std::stop_token& stop);
  [[nodiscard]] Seen last_seen(const Symbol& group);

  Compute& compute_;
  GroupTemplates templates_;
  OneTimeWarnings warnings_;
  std::mutex mutex_;
  std::map<Symbol, Seen> seen_;
};

}  // namespace stepdown::gce
