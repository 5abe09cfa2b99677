stepdown_library(USES core_fit core_model core_profiles)
