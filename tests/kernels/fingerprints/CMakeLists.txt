# Needs no library, so it also builds on its own, with a cross compiler.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(lockstep_fingerprints CXX)
  include(../../../cmake/Layer.cmake)
  add_subdirectory(../../../strategy strategy)
  add_subdirectory(../../../kernels kernels)
endif()

add_executable(lockstep_fingerprints main.cpp ../../support/rough.cpp)
target_include_directories(lockstep_fingerprints PRIVATE ../..)
target_link_libraries(lockstep_fingerprints PRIVATE lockstep_kernels)
