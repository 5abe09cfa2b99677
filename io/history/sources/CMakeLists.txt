stepdown_library(USES core_model io_history io_kube io_net PRIVATELY core_engines io_codec io_log io_os re2)
