stepdown_library(USES core_model PRIVATELY absl io_log io_os Boost::headers Boost::url OpenSSL::SSL re2 TESTS_USE io_os)
