stepdown_library(
  USES core_model core_profiles
  PRIVATELY core_engines io_log io_os nlohmann_json::nlohmann_json simdjson::simdjson yaml-cpp PkgConfig::re2
  TESTS_USE io_os)
