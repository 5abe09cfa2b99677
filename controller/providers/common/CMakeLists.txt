stepdown_library(USES core_cluster core_model io_os)
