stepdown_library(
  USES core_model
  PRIVATELY core_engines io_log Boost::headers nlohmann_json::nlohmann_json simdjson::simdjson yaml-cpp PkgConfig::re2)
