stepdown_library(USES core_loop io_kube io_metrics PRIVATELY nlohmann_json::nlohmann_json yaml-cpp)
