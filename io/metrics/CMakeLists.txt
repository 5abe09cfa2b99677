stepdown_library(USES core_model io_kube io_net PRIVATELY prometheus)
