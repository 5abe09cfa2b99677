if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# Reading the headers is most of a file's compile time, so each folder is one translation unit. The names in its
# files' anonymous namespaces must therefore differ.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each folder as one translation unit")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Designated initializers leave fields at their defaults on purpose, which GCC 12 reports as missing.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
                    -Wno-missing-field-initializers -fstack-protector-strong)
# GCC 12 raises these falsely inside std::string and std::optional when it optimises (GCC bugs 105329 and 80635).
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
# It takes the files of a translation unit for headers, whose classes may not use an anonymous namespace.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>")
# Clang raises this inside libstdc++ 12's own stable_sort.
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>")
if(CMAKE_CXX_FLAGS_DEBUG MATCHES -fsanitize)
  add_compile_definitions(STEPDOWN_SANITIZED)
endif()
add_compile_definitions(SIMDJSON_THREADS_ENABLED=1)  # as distributions build it
add_compile_options(-pthread)  # everywhere, or targets could not share a precompiled header
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections -Wl,--as-needed -Wl,-z,relro,-z,now)

find_program(CCACHE ccache)
if(CCACHE)
  # These settings let ccache serve precompiled headers, and serve one checkout from another's results.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}"
      "CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime" "${CCACHE}")
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
