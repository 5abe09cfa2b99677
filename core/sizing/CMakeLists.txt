stepdown_library(USES core_model core_profiles)
