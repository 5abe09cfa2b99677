find_package(Boost 1.81 REQUIRED COMPONENTS url)
find_package(CLI11 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET inih)
find_library(LIBCSV csv REQUIRED)

# Its CMake package insists on the pull and push libraries' dependencies, and we link only the core.
find_library(PROMETHEUS_CORE prometheus-cpp-core REQUIRED)
add_library(prometheus INTERFACE)
target_link_libraries(prometheus INTERFACE "${PROMETHEUS_CORE}")

# Debian's cctz comes with neither a CMake package nor a pkg-config file.
find_library(CCTZ cctz REQUIRED)
add_library(time_zones INTERFACE)
target_link_libraries(time_zones INTERFACE "${CCTZ}")

if(BUILD_TESTING)
  find_package(doctest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()
