cmake_minimum_required(VERSION 3.18)
project(gfxmc VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(GFXMC_WERROR "Treat warnings as errors" OFF)
set(GFXMC_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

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
  DEPENDS gfxmc-gen ${description})

if(GFXMC_SANITIZE)
  link_libraries(-fsanitize=${GFXMC_SANITIZE})
  add_compile_options(-fsanitize=${GFXMC_SANITIZE} -fno-sanitize-recover=all -g)
endif()
# Quoted includes only, or src/asm would shadow the system's <asm/...>.
add_compile_options(-iquote${PROJECT_SOURCE_DIR}/src -iquote${generated})

file(GLOB core_sources CONFIGURE_DEPENDS src/core/*.c)
add_library(gfxmc-core STATIC ${core_sources} ${generated}/isa_tables.c)
target_include_directories(gfxmc-core PUBLIC include)

file(GLOB library_sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER library_sources EXCLUDE REGEX "src/(gen|core|cli)/[^/]*$")
add_library(gfxmc-library STATIC ${library_sources} ${generated}/isa_reference.c)
# msgpack-c renamed its library in version 6.
find_library(GFXMC_MSGPACK NAMES libmsgpack-c.a libmsgpackc.a REQUIRED)
target_link_libraries(gfxmc-library PUBLIC gfxmc-core yaml ${GFXMC_MSGPACK} elf zstd z md xxhash iberty pthread)

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(gfxmc ${command_sources})
target_compile_definitions(gfxmc PRIVATE GFXMC_VERSION="${PROJECT_VERSION}")
# Loading shared libraries would take longer than assembling a small kernel.
target_link_libraries(gfxmc PRIVATE gfxmc-library)
if(NOT GFXMC_SANITIZE)
  target_link_options(gfxmc PRIVATE -static)
endif()

# Each tests/test_*.c is a program, and each tests/test_*.py drives the command.
enable_testing()
add_library(sampler STATIC EXCLUDE_FROM_ALL tests/sampler.c)
target_link_libraries(sampler PUBLIC gfxmc-core)
add_executable(walk EXCLUDE_FROM_ALL tests/walk.c)
target_link_libraries(walk PRIVATE sampler)
file(GLOB c_tests CONFIGURE_DEPENDS tests/test_*.c)
foreach(source ${c_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE sampler gfxmc-library)
  add_test(NAME ${name} COMMAND ${name})
  list(APPEND test_programs ${name})
endforeach()
add_custom_target(test-programs DEPENDS walk ${test_programs})
file(GLOB python_tests CONFIGURE_DEPENDS tests/test_*.py)
foreach(source ${python_tests})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME ${name} COMMAND python3 -m unittest -v ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  # A sanitizer must not exit with 1, which a test would take for a refusal.
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    GFXMC=${PROJECT_BINARY_DIR}/gfxmc ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99)
endforeach()
foreach(folder bench fuzz)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder} EXCLUDE_FROM_ALL)
  endif()
endforeach()
