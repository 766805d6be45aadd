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

# Declares lockstep_gpu_<name>, which runs the typical job on the strategy in `header`.
function(lockstep_typical_job name header)
  set(made ${CMAKE_CURRENT_BINARY_DIR}/${name})
  lockstep_device_code(typical ${header} ${made})
  add_executable(lockstep_gpu_${name} gpu_typical.cpp ${made}.fatbin)
  target_link_libraries(lockstep_gpu_${name} PRIVATE lockstep_rough)
  target_compile_definitions(lockstep_gpu_${name} PRIVATE LOCKSTEP_HEADER="${header}"
                                                          LOCKSTEP_IMAGE="${made}.fatbin")
  if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    target_compile_options(lockstep_gpu_${name} PRIVATE -O3 -fno-trapping-math -march=native)
  endif()
endfunction()

set(LOCKSTEP_TRANSLATED_TYPICAL "" CACHE FILEPATH "The C++ that typical.py was translated to")
if(TARGET lockstep_cuda)
  lockstep_typical_job(typical ${LOCKSTEP_ROOT}/bench/compare/strategies/typical.hpp)
  if(LOCKSTEP_TRANSLATED_TYPICAL)
    lockstep_typical_job(python ${LOCKSTEP_TRANSLATED_TYPICAL})
  endif()
endif()
