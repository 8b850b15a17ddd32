cmake_minimum_required(VERSION 3.21)
file(STRINGS include/gfxmc/version.h version REGEX "define GFXMC_VERSION \"")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(gfxmc VERSION ${version} DESCRIPTION "An assembler, disassembler and linker for AMD GPUs" LANGUAGES C)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/gfxmc/version.h)

option(GFXMC_CORE_ONLY "Build only the instruction core, which has no dependency" OFF)
option(GFXMC_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(GFXMC_STATIC_LIBC "Link even the C library into the command, for a quicker start" ${PROJECT_IS_TOP_LEVEL})
option(GFXMC_WERROR "Treat warnings as errors" OFF)
set(GFXMC_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${GFXMC_WERROR}>:-Werror>)
# The hot paths use & and | on truth values to avoid branches.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-bitwise-instead-of-logical>)

# The generator turns the description under isa/ into constant tables.
file(GLOB generator_sources CONFIGURE_DEPENDS src/gen/*.c)
file(GLOB_RECURSE description CONFIGURE_DEPENDS isa/*.isa)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_executable(gfxmc-gen ${generator_sources})
target_include_directories(gfxmc-gen PRIVATE src)
add_custom_command(
  OUTPUT ${generated}/isa_ids.h ${generated}/isa_tables.c ${generated}/isa_reference.c
  COMMAND gfxmc-gen ${generated} ${description}
  DEPENDS gfxmc-gen ${description}
  VERBATIM)

if(GFXMC_SANITIZE)
  add_link_options(-fsanitize=${GFXMC_SANITIZE})
  add_compile_options(-fsanitize=${GFXMC_SANITIZE} -fno-sanitize-recover=all -g)
endif()
# Quoted includes only, or src/asm would shadow the system's <asm/...>.
add_compile_options(-iquote${PROJECT_SOURCE_DIR}/src -iquote${generated})
# A parent project with no build type still gets a fast assembler.
add_compile_options($<$<CONFIG:>:-O2>)

include(cmake/cold-code.cmake)
include(cmake/libraries.cmake)
if(NOT GFXMC_CORE_ONLY)
  include(cmake/command.cmake)
  include(cmake/gfxmc-kernel.cmake)
endif()
if(GFXMC_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT GFXMC_CORE_ONLY)
  enable_testing()
  foreach(folder tests bench fuzz)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
      add_subdirectory(${folder} EXCLUDE_FROM_ALL)
    endif()
  endforeach()
endif()
