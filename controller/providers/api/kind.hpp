#pragma once

// What a provider's folder offers to the command line.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "controller/providers/api/provider.hpp"
#include "controller/providers/api/settings.hpp"
#include "core/model/objects.hpp"

namespace stepdown {

// A flag of one provider, or of several that each declare it.
struct ProviderFlag {
  std::string name;
  // A switch, a count, or names separated by commas. It holds the default, and lives as long as the kind's `make`.
  std::variant<bool*, std::int32_t*, std::vector<std::string>*> target;
  std::string help;
  bool exclusive = false;  // a switch that it is a mistake to turn on for another provider
};

// A value of --cloud-provider.
struct ProviderKind {
  std::string name;
  std::vector<ProviderFlag> flags;
  // Starts the provider's reading in the background, and waits for no network. Throws Error for bad settings.
  std::function<std::unique_ptr<Provider>(const ProviderSettings&)> make;
  // The view that these Nodes would give. Empty for a provider that must ask a cloud. Throws Error.
  std::function<CloudView(const GroupFlags&, const All<Node>&)> offline_view;
  // The platform's own autoscaler holds Cluster Autoscaler's Lease even when it has nothing to scale.
  bool platform_holds_lease = false;
};

}  // namespace stepdown
