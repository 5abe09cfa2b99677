stepdown_library(USES core_model io_os)
