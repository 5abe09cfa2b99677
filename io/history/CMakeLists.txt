stepdown_library(USES core_model PRIVATELY io_log io_os csv re2 ZLIB::ZLIB TESTS_USE ZLIB::ZLIB)
stepdown_add_folders()
