stepdown_library(
  USES controller_providers_api controller_providers_common core_cluster core_model io_codec io_kube
  PRIVATELY absl io_log io_net io_os nlohmann_json::nlohmann_json)
