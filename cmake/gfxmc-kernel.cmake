# gfxmc_add_kernel(NAME SOURCES file... [PROCESSOR gfx942] [OUTPUT file] [INCLUDE_DIRECTORIES folder...]
#                  [DEFINITIONS name=number...] [OPTIONS flag...])
#
# Adds the target NAME, which assembles and links the sources into one loadable code object, by default NAME.hsaco in
# the current build folder. The target's property GFXMC_OUTPUT holds the full path. The code object is made again when
# a source changes, or a file that one includes.
function(gfxmc_add_kernel name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "PROCESSOR;OUTPUT" "SOURCES;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS")
  if(given_UNPARSED_ARGUMENTS OR NOT given_SOURCES)
    message(FATAL_ERROR "gfxmc_add_kernel needs a name, then SOURCES and its other keywords, but got: ${ARGV}")
  endif()
  if(NOT given_OUTPUT)
    set(given_OUTPUT ${name}.hsaco)
  endif()
  cmake_path(ABSOLUTE_PATH given_OUTPUT BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} OUTPUT_VARIABLE output)
  cmake_path(GET output PARENT_PATH output_folder)

  # Full paths in, so that the dependency file has full paths too.
  set(sources "")
  foreach(source IN LISTS given_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    list(APPEND sources ${source})
  endforeach()
  set(flags ${given_DEFINITIONS})
  list(TRANSFORM flags PREPEND --defsym=)
  foreach(folder IN LISTS given_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder)
    list(APPEND flags -I${folder})
  endforeach()
  if(given_PROCESSOR)
    list(APPEND flags -mcpu=${given_PROCESSOR})
  endif()

  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${output_folder}
    COMMAND gfxmc::command as ${flags} ${given_OPTIONS} ${sources} -o ${output} -MF ${output}.d
    DEPENDS gfxmc::command ${sources}
    DEPFILE ${output}.d
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${output})
  set_target_properties(${name} PROPERTIES GFXMC_OUTPUT ${output})
endfunction()
