stepdown_add_folders()
stepdown_library(
  USES controller_providers_api
  PRIVATELY
    controller_providers_aws
    controller_providers_clusterapi
    controller_providers_gce
    controller_providers_gke
    controller_providers_simulated)
