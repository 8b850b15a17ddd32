# Builds two kernels, with an installed gfxmc:
#   cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(kernels LANGUAGES NONE)

find_package(gfxmc 0.2 REQUIRED)

foreach(gpu gfx942 gfx1100)
  gfxmc_add_kernel(saxpy-${gpu} SOURCES ../saxpy-${gpu}.s PROCESSOR ${gpu})
endforeach()
