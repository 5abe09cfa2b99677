stepdown_library(USES core_profiles io_kube io_metrics PRIVATELY io_codec io_log io_os)
