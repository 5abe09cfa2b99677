stepdown_library(
  USES cli_flags core_loop core_sizing core_waiting
  PRIVATELY io_codec nlohmann_json::nlohmann_json yaml-cpp)
