stepdown_add_folders()
stepdown_library(
  USES controller_providers core_plan io_kube io_metrics
  PRIVATELY nlohmann_json::nlohmann_json yaml-cpp)
