#include "controller/providers/registry.hpp"

#include "controller/providers/aws/aws.hpp"
#include "controller/providers/clusterapi/clusterapi.hpp"
#include "controller/providers/gce/gce.hpp"
#include "controller/providers/gke/gke.hpp"
#include "controller/providers/simulated/simulated.hpp"

namespace stepdown {

std::vector<ProviderKind> provider_kinds() {
  return {simulated::provider_kind(), capi::provider_kind(), gce::provider_kind(), gke::provider_kind(),
          aws::provider_kind()};
}

}  // namespace stepdown
