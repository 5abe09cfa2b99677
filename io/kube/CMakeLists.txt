stepdown_library(USES io_codec io_log io_net io_os PRIVATELY nlohmann_json::nlohmann_json OpenSSL::Crypto
                 TESTS_USE nlohmann_json::nlohmann_json)
