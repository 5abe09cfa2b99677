stepdown_library(
  USES controller controller_providers_common core_fit core_model core_scaleup io_codec io_kube io_log io_metrics io_os webhook
  PRIVATELY controller_providers_aws controller_providers_gce CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS "STEPDOWN_VERSION=\"${PROJECT_VERSION}\""
                            SKIP_PRECOMPILE_HEADERS ON)

add_executable(stepdown main.cpp)
target_link_libraries(stepdown PRIVATE cli)
target_precompile_headers(stepdown REUSE_FROM common)
set_target_properties(stepdown PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
