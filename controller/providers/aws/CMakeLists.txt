stepdown_library(USES controller_providers_cloud pugixml PRIVATELY absl OpenSSL::Crypto)
