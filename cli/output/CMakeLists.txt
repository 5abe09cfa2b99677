stepdown_library(
  USES cli_flags core_journal core_loop core_sizing core_waiting simulation_study
  PRIVATELY absl controller_journal io_codec io_json nlohmann_json::nlohmann_json pugixml)
