# Instrumented code is slow to compile, so this takes only the sources that parse, and none of the network.
file(GLOB parsers CONFIGURE_DEPENDS core/machine/*.cpp core/model/*.cpp core/sizing/*.cpp io/codec/*.cpp)
list(FILTER parsers EXCLUDE REGEX "/(files|group_ranking).cpp$")
foreach(name aws/template_node aws/reply aws/resources cloud/text common/syntax gce/instance_template gce/resources
        gke/cluster)
  list(APPEND parsers controller/providers/${name}.cpp)
endforeach()
add_library(fuzzed STATIC ${parsers} io/kube/event_reader.cpp io/kube/kubeconfig.cpp io/log/log.cpp io/net/base64.cpp
            io/net/http.cpp io/net/url.cpp io/os/file.cpp webhook/admission.cpp webhook/patch.cpp)
target_link_libraries(fuzzed PUBLIC common nlohmann_json::nlohmann_json OpenSSL::Crypto simdjson::simdjson
                      PkgConfig::re2 pugixml::pugixml spdlog::spdlog yaml-cpp)
target_precompile_headers(fuzzed REUSE_FROM common)
# A kubeconfig names files, and its target must not open whichever the fuzzer thinks of: it has its own read_file.
set_source_files_properties(io/os/file.cpp PROPERTIES COMPILE_DEFINITIONS read_file=read_real_file
                            SKIP_PRECOMPILE_HEADERS ON)

add_custom_target(fuzzers)
file(GLOB targets CONFIGURE_DEPENDS tests/fuzz/*.cpp)
foreach(source IN LISTS targets)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} "${source}")
  target_link_libraries(fuzz_${name} PRIVATE fuzzed -fsanitize=fuzzer)
  target_precompile_headers(fuzz_${name} REUSE_FROM common)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
