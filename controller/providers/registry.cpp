#include "controller/providers/registry.hpp"

#include "controller/providers/aws/aws.hpp"
#include "controller/providers/clusterapi/clusterapi.hpp"
#include "controller/providers/gce/gce.hpp"
#include "controller/providers/gke/gke.hpp"
#include "controller/providers/simulated/simulated.hpp"
#include "core/model/error.hpp"

namespace stepdown {
namespace {

struct Entry {
  std::string_view name;
  std::unique_ptr<Provider> (*make)(const ProviderSettings&);
};

constexpr Entry kProviders[] = {
    {"simulated", make_simulated_provider},
    {"clusterapi", make_clusterapi_provider},
    {"gce", gce::make_provider},
    {"gke", gke::make_provider},
    {"aws", aws::make_provider},
};

}  // namespace

std::vector<std::string> provider_names() {
  std::vector<std::string> names;
  for (const Entry& entry : kProviders) names.emplace_back(entry.name);
  return names;
}

std::unique_ptr<Provider> make_provider(std::string_view name, const ProviderSettings& settings) {
  for (const Entry& entry : kProviders) {
    if (entry.name == name) return entry.make(settings);
  }
  throw Error("--cloud-provider: \"{}\" is not one of none, {}", name, fmt::join(provider_names(), ", "));
}

}  // namespace stepdown
