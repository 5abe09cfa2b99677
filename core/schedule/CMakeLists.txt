stepdown_library(USES core_model PRIVATELY time_zones)
