stepdown_library(
  USES controller_providers_common core_cluster core_machine io_codec io_kube io_log io_net io_os
  PRIVATELY PkgConfig::inih)
