stepdown_library(USES io_kube io_net PRIVATELY io_log io_os nlohmann_json::nlohmann_json OpenSSL::Crypto)
