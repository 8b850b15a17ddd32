# Each source is compiled once, into an object library. The products are made from those, and show only gfxmc_ names.
# The command and the tests, which use internal names too, link the object library gfxmc-library.

function(gfxmc_object_library name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  # objcopy cannot hide the names in an object that waits for link-time optimisation.
  target_compile_options(${name} PRIVATE -fno-semantic-interposition -ffunction-sections -fdata-sections -fno-lto)
  target_include_directories(${name} PUBLIC include)
endfunction()

# Gives a library the names that users know: gfxmc::PUBLIC_NAME in CMake, and libFILE on disk.
function(gfxmc_publish_library target public_name file)
  add_library(gfxmc::${public_name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${public_name} OUTPUT_NAME ${file} LINKER_LANGUAGE C)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()

# A static library has no list of exports, so its parts are joined into one object, whose other names are made local.
function(gfxmc_static_library name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "OBJECTS;ARCHIVES")
  list(TRANSFORM given_OBJECTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_custom_command(
    OUTPUT ${name}.o
    COMMAND ${CMAKE_LINKER} -r -o ${name}.o ${objects} ${given_ARCHIVES}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden --wildcard --keep-global-symbol=gfxmc_* ${name}.o
    DEPENDS ${given_OBJECTS} ${objects} ${given_ARCHIVES}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name} STATIC ${name}.o)
endfunction()

# A name in the tables may fill its array, with no terminator.
set_source_files_properties(${generated}/isa_tables.c PROPERTIES
  COMPILE_OPTIONS "$<$<C_COMPILER_ID:Clang>:-Wno-unknown-warning-option>;-Wno-unterminated-string-initialization")
file(GLOB core_sources CONFIGURE_DEPENDS src/core/*.c)
gfxmc_object_library(gfxmc-core-objects ${core_sources} ${generated}/isa_tables.c)
# The core calls none of its host's code, so no exception passes through it. With -g, a debugger has tables of its own.
target_compile_options(gfxmc-core-objects PRIVATE $<$<CONFIG:Release>:-fno-asynchronous-unwind-tables>)
gfxmc_static_library(gfxmc-core OBJECTS gfxmc-core-objects)
gfxmc_publish_library(gfxmc-core core gfxmc-core)
if(GFXMC_CORE_ONLY)
  return()
endif()

# These become part of each product. msgpack-c renamed its library in version 6.
foreach(names yaml "msgpack-c;msgpackc" zstd z md iberty)
  list(GET names 0 name)
  list(TRANSFORM names REPLACE ".+" "lib\\0.a")
  find_library(GFXMC_ARCHIVE_${name} NAMES ${names} REQUIRED)
  list(APPEND embedded_archives ${GFXMC_ARCHIVE_${name}})
endforeach()
# libelf.a is not position-independent, so only programs can hold it.
find_library(GFXMC_ARCHIVE_elf libelf.a REQUIRED)

file(GLOB library_sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER library_sources EXCLUDE REGEX "src/(gen|core|cli)/[^/]*$")
gfxmc_object_library(gfxmc-library ${library_sources} ${generated}/isa_reference.c)
add_dependencies(gfxmc-library gfxmc-core-objects) # or both would run the generator
target_compile_definitions(gfxmc-library PRIVATE XXH_INLINE_ALL)
target_link_libraries(gfxmc-library INTERFACE
  $<TARGET_OBJECTS:gfxmc-core-objects> ${GFXMC_ARCHIVE_elf} ${embedded_archives} pthread)

gfxmc_static_library(gfxmc-static OBJECTS gfxmc-core-objects gfxmc-library ARCHIVES ${embedded_archives})
target_link_libraries(gfxmc-static INTERFACE elf pthread)
gfxmc_publish_library(gfxmc-static static gfxmc)

add_library(gfxmc-shared SHARED $<TARGET_OBJECTS:gfxmc-core-objects> $<TARGET_OBJECTS:gfxmc-library>)
target_link_libraries(gfxmc-shared PRIVATE ${embedded_archives} elf pthread)
target_link_options(gfxmc-shared PRIVATE LINKER:--exclude-libs=ALL,-Bsymbolic,--gc-sections,--as-needed)
# Before 1.0, a minor release may change the layout of a structure.
set(abi_version ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(gfxmc-shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi_version})
gfxmc_publish_library(gfxmc-shared gfxmc gfxmc)
