stepdown_library(USES core_model PRIVATELY absl cctz)

# The program carries the rules of every zone, for hosts and images that have none.
file(STRINGS /usr/share/zoneinfo/tzdata.zi definitions REGEX "^[ZL] ")
set(assembly [[.pushsection .rodata\n.global stepdown_zones\nstepdown_zones:\n]])
foreach(definition IN LISTS definitions)
  string(REGEX MATCH "^(Z|L [^ ]+) ([^ ]+)" zone "${definition}")
  set(zone "${CMAKE_MATCH_2}")
  string(APPEND assembly ".asciz \\\"${zone}\\\"\\n.long 2f-1f\\n1: .incbin \\\"/usr/share/zoneinfo/${zone}\\\"\\n2:\\n")
endforeach()
set(zones "${CMAKE_CURRENT_BINARY_DIR}/zones.cpp")
file(CONFIGURE OUTPUT "${zones}" CONTENT [[asm("@assembly@.byte 0\n.popsection");]] @ONLY)
set_source_files_properties("${zones}" PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON OBJECT_DEPENDS /usr/share/zoneinfo/tzdata.zi)
target_sources(core_schedule PRIVATE "${zones}")
