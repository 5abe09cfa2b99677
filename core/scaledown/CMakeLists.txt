stepdown_library(USES core_cluster core_fit)
