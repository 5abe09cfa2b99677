stepdown_library(
  USES cli_flags core_loop core_sizing core_waiting simulation_study
  PRIVATELY io_codec nlohmann_json::nlohmann_json pugixml yaml-cpp)
