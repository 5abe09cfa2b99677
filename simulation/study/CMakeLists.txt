stepdown_library(USES simulation PRIVATELY core_machine core_profiles core_scaleup Threads::Threads)
