stepdown_library(USES core_cluster core_demand core_fit PRIVATELY absl core_machine TESTS_USE core_machine io_codec)
