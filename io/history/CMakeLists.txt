stepdown_library(USES core_model PRIVATELY io_os "${LIBCSV}" PkgConfig::re2 ZLIB::ZLIB TESTS_USE ZLIB::ZLIB)
