stepdown_library(USES core_model TESTS_USE io_codec)
