# These checks need no library, so they also build on their own: with a cross compiler, or on a
# machine that has only the CUDA Toolkit.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(lockstep_standalone CXX)
  include(../../../cmake/Layer.cmake)
  add_subdirectory(../../../strategy strategy)
  add_subdirectory(../../../kernels kernels)
endif()

add_library(lockstep_rough STATIC ../../support/rough.cpp)
target_include_directories(lockstep_rough PUBLIC ../..)
target_link_libraries(lockstep_rough PUBLIC lockstep_kernels)

foreach(program fingerprints gpu_bits gpu_speed)
  add_executable(lockstep_${program} ${program}.cpp)
  target_link_libraries(lockstep_${program} PRIVATE lockstep_rough)
endforeach()
