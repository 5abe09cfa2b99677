stepdown_library(
  USES core_engines core_model core_profiles core_runs
  PRIVATELY absl io_json io_log io_net io_os nlohmann_json::nlohmann_json OpenSSL::Crypto simdjson yaml re2 ZLIB::ZLIB
  TESTS_USE io_os)
