stepdown_library(USES core_model PRIVATELY io_log Boost::headers icu)
