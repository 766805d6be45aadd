# Also builds on its own, with nothing but a compiler: cmake -S kernels -B build-kernels
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(lockstep_kernels CXX)
  include(../cmake/Layer.cmake)
  add_subdirectory(../strategy strategy)
endif()

find_package(Threads REQUIRED)

# The SIMD and CUDA variants of the bundled strategies take nearly as long as all the rest. Without
# this option, SIMD is built only for the default strategy on this processor's fastest instruction
# set, and backtest/compiler/bundled.cpp compiles the others on first use. CUDA needs a GPU present.
option(LOCKSTEP_ALL_VARIANTS "Build the bundled strategies for every instruction set and GPU" ON)

lockstep_layer(kernels)
lockstep_unit(lockstep_kernels kernels *.cpp model/*.cpp sweep/*.cpp)
target_link_libraries(lockstep_kernels PUBLIC lockstep_strategy Threads::Threads)
# The last option changes no result. It lets the compiler lift work out of a branch in a loop.
target_compile_options(lockstep_kernels PRIVATE ${LOCKSTEP_VECTORISED} -fno-trapping-math)
include(cpu/Variants.cmake)
add_subdirectory(cuda)
