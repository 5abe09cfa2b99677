stepdown_library(
  USES controller_providers_api controller_providers_common core_cluster core_machine core_model io_codec io_log io_net
       io_os
  PRIVATELY absl inih)
