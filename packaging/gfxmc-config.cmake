include(${CMAKE_CURRENT_LIST_DIR}/gfxmc-targets.cmake)
if(TARGET gfxmc::command)
  include(${CMAKE_CURRENT_LIST_DIR}/gfxmc-kernel.cmake)
endif()
