# One folder is one library, so the link graph says what may touch what.

# Every target shares one precompiled header of the standard library, fmt and Abseil's inlined vector.
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/common.cpp" CONTENT "")
add_library(common STATIC "${PROJECT_BINARY_DIR}/common.cpp")
target_include_directories(common PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(common PUBLIC fmt)
set(common_headers
  <algorithm> <array> <chrono> <cmath> <condition_variable> <deque> <filesystem> <functional> <future> <list> <map>
  <memory> <mutex> <numeric> <optional> <random> <ranges> <set> <span> <sstream> <string> <thread> <unordered_map>
  <unordered_set> <variant> <vector> <absl/container/inlined_vector.h> <fmt/format.h>)
target_precompile_headers(common PRIVATE ${common_headers})

if(BUILD_TESTING)
  file(GLOB support_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/unit/support/*.cpp")
  add_library(test_support STATIC ${support_sources})
  target_link_libraries(test_support PUBLIC core_engines core_model doctest::doctest rapidcheck)
  # Optimising a test takes far longer than running it. Another level needs another precompiled header.
  target_compile_options(test_support PUBLIC -O0)
  target_precompile_headers(test_support PRIVATE ${common_headers})
  set_source_files_properties(tests/unit/support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

function(stepdown_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS "*/CMakeLists.txt")
  list(FILTER lists EXCLUDE REGEX "/build[^/]*/CMakeLists.txt$")
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

# stepdown_library([USES lib...] [PRIVATELY lib...] [TESTS_USE lib...])
# Builds the folder a/b as the library a_b, and tests/unit/a/b as the program a_b_test.
function(stepdown_library)
  cmake_parse_arguments(arg "" "" "USES;PRIVATELY;TESTS_USE" ${ARGN})
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  string(REPLACE "/" "_" name "${folder}")

  file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main.cpp$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC common ${arg_USES} PRIVATE ${arg_PRIVATELY})
  target_precompile_headers(${name} REUSE_FROM common)

  file(GLOB tests CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/unit/${folder}/*.cpp")
  if(BUILD_TESTING AND tests)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE ${name} test_support ${arg_TESTS_USE})
    target_precompile_headers(${name}_test REUSE_FROM test_support)
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    add_test(NAME ${folder} COMMAND ${name}_test WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  endif()
endfunction()
