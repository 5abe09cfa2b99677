stepdown_library(USES controller_providers_cloud pugixml::pugixml PRIVATELY OpenSSL::Crypto)
