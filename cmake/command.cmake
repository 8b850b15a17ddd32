# The gfxmc program.

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(gfxmc ${command_sources})
add_executable(gfxmc::command ALIAS gfxmc)
set_target_properties(gfxmc PROPERTIES EXPORT_NAME command)
target_link_libraries(gfxmc PRIVATE gfxmc-library)
target_link_options(gfxmc PRIVATE LINKER:--gc-sections)
# Loading shared libraries would take longer than assembling a small kernel. A sanitizer needs them.
if(GFXMC_STATIC_LIBC AND NOT GFXMC_SANITIZE)
  set(script ${CMAKE_CURRENT_LIST_DIR}/lean-command.ld)
  target_link_options(gfxmc PRIVATE -static $<$<CONFIG:Release>:LINKER:-T,${script}>)
  set_target_properties(gfxmc PROPERTIES LINK_DEPENDS ${script})
endif()
