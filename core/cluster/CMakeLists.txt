stepdown_library(USES core_model PRIVATELY absl)
