stepdown_library(
  USES controller_providers_cloud
  PRIVATELY nlohmann_json::nlohmann_json OpenSSL::Crypto re2)
