# The gfxmc program.

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(gfxmc ${command_sources})
add_executable(gfxmc::command ALIAS gfxmc)
set_target_properties(gfxmc PROPERTIES EXPORT_NAME command)
target_link_libraries(gfxmc PRIVATE gfxmc-library)
target_link_options(gfxmc PRIVATE LINKER:--gc-sections)
# Loading shared libraries would take longer than assembling a small kernel. A sanitizer needs them.
if(NOT GFXMC_STATIC_LIBC OR GFXMC_SANITIZE)
  return()
endif()
target_link_options(gfxmc PRIVATE -static)

# The script names private parts of glibc, so it is used only with the versions on which the tests have passed with it.
include(CheckCSourceCompiles)
check_c_source_compiles([[
  #include <features.h>
  _Static_assert(__x86_64__ && (__GLIBC_MINOR__ == 36 || __GLIBC_MINOR__ == 41), "");
  int main(void) { return 0; }
]] GFXMC_LEAN_COMMAND)
if(GFXMC_LEAN_COMMAND)
  set(script ${CMAKE_CURRENT_LIST_DIR}/lean-command.ld)
  target_link_options(gfxmc PRIVATE $<$<CONFIG:Release>:LINKER:-T,${script}>)
  set_target_properties(gfxmc PROPERTIES LINK_DEPENDS ${script})
endif()
