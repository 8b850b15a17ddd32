add_executable(gfxmc-timer timer.c)
target_link_libraries(gfxmc-timer PRIVATE gfxmc-library)
set_target_properties(gfxmc-timer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
