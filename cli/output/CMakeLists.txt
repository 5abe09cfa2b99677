stepdown_library(USES cli_flags core_loop core_sizing PRIVATELY nlohmann_json::nlohmann_json yaml-cpp)
