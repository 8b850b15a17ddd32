# Each test_*.c is a program, and each test_*.py drives the products. The target test-programs builds the former.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}) # the tests look for programs beside the command

add_library(sampler OBJECT sampler.c)
target_link_libraries(sampler PUBLIC gfxmc-library)
add_library(calls STATIC calls.c)
target_link_libraries(calls PUBLIC gfxmc-library)
add_custom_target(test-programs)

function(test_program name)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE sampler calls gfxmc-library)
  add_dependencies(test-programs ${name})
  # A program that defines __wrap_NAME gets the library's calls of NAME.
  file(STRINGS ${name}.c wrappers REGEX "^[a-z].*__wrap_[a-z0-9_]+\\(")
  list(TRANSFORM wrappers REPLACE ".*__wrap_([a-z0-9_]+).*" "LINKER:--wrap=\\1")
  target_link_options(${name} PRIVATE ${wrappers})
endfunction()

test_program(walk)
file(GLOB c_tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${c_tests})
  cmake_path(GET source STEM name)
  test_program(${name})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

file(GLOB python_tests CONFIGURE_DEPENDS test_*.py)
if(GFXMC_SANITIZE)
  # Python and the programs that these build would need the sanitizer's runtime too.
  list(FILTER python_tests EXCLUDE REGEX "test_(packages|python).py$")
endif()
foreach(source ${python_tests})
  cmake_path(GET source STEM name)
  add_test(NAME ${name} COMMAND python3 -m unittest -v ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  # A sanitizer must not exit with 1, which a test would take for a refusal.
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    GFXMC=$<TARGET_FILE:gfxmc> ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1 UBSAN_OPTIONS=exitcode=99)
endforeach()
if(TEST test_packages)
  set_tests_properties(test_packages PROPERTIES COST 100) # the longest starts first
endif()

# The tests build the examples as a user would. This tells the linter how.
file(GLOB c_examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c)
add_library(examples OBJECT ${c_examples})
target_link_libraries(examples PRIVATE gfxmc::gfxmc)
