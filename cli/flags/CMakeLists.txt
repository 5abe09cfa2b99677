stepdown_library(
  USES controller controller_providers controller_providers_common controller_reporting core_headroom core_sizing io_kube
  PRIVATELY CLI11::CLI11
  TESTS_USE cli_output)
