stepdown_library(USES core_model PRIVATELY absl io_log Boost::headers icu)
target_compile_definitions(io_os PRIVATE BOOST_PROCESS_USE_STD_FS)  # so that Boost.Process needs no compiled library
