# The fuzz targets. They link only in the build that fuzz/run configures; in others they are here for the linters.
add_library(fuzz-common STATIC common.c round_trip.c)
target_link_libraries(fuzz-common PUBLIC gfxmc-library)
add_custom_target(fuzz-targets)
foreach(name text bytes source ir binary link check)
  add_executable(fuzz-${name} ${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE fuzz-common -fsanitize=fuzzer)
  add_dependencies(fuzz-targets fuzz-${name})
endforeach()
