stepdown_library(USES core_loop PRIVATELY core_engines TESTS_USE tests_simulation)
stepdown_add_folders()
