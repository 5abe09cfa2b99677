stepdown_library(USES simulation PRIVATELY cli_flags)

add_executable(simulate main.cpp)
target_link_libraries(simulate PRIVATE tests_simulation)
target_precompile_headers(simulate REUSE_FROM common)
set_target_properties(simulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
