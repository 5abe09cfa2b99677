add_custom_target(fuzzers)
file(GLOB targets CONFIGURE_DEPENDS tests/fuzz/*.cpp)
foreach(source IN LISTS targets)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} "${source}")
  target_link_libraries(fuzz_${name} PRIVATE controller_providers_aws controller_providers_gke core_schedule io_codec
                        io_history io_history_sources io_kube webhook nlohmann_json::nlohmann_json -fsanitize=fuzzer)
  target_precompile_headers(fuzz_${name} REUSE_FROM common)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

# A kubeconfig names files, and its target must not open whichever the fuzzer thinks of. So it has its own read_file,
# which the linker sees first.
target_link_options(fuzz_kubeconfig PRIVATE -Wl,--allow-multiple-definition)
