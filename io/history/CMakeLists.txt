stepdown_library(USES core_model io_history_exports PRIVATELY absl io_codec io_log io_os csv re2 TESTS_USE ZLIB::ZLIB)
stepdown_add_folders()
