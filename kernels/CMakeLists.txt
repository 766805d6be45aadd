# Also builds on its own, with nothing but a compiler: cmake -S kernels -B build-kernels
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(lockstep_kernels CXX)
  include(../cmake/Layer.cmake)
  add_subdirectory(../strategy strategy)
endif()

find_package(Threads REQUIRED)

lockstep_layer(kernels backend.cpp ledger_store.cpp market.cpp run.cpp states.cpp terms.cpp
               backends/portable.cpp backends/scalar.cpp)
target_link_libraries(lockstep_kernels PUBLIC lockstep_strategy Threads::Threads)
if(NOT LOCKSTEP_SANITIZE)
  target_compile_options(lockstep_kernels PRIVATE -O3)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(lockstep_kernels PRIVATE backends/avx2.cpp backends/avx512.cpp)
  set_source_files_properties(backends/avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
  set_source_files_properties(backends/avx512.cpp PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512dq")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  target_sources(lockstep_kernels PRIVATE backends/neon.cpp)
endif()

# A saved strategy state is raw bytes, so it fits only the source and the processor that wrote it.
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)
file(GLOB_RECURSE strategy_headers CONFIGURE_DEPENDS ${root}/strategy/*.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${strategy_headers})
set(code_id ${CMAKE_SYSTEM_PROCESSOR})
foreach(header IN LISTS strategy_headers)
  file(SHA256 ${header} header_hash)
  string(SHA256 code_id "${code_id}${header_hash}")
endforeach()
string(SUBSTRING ${code_id} 0 16 code_id)
set_source_files_properties(backends/scalar.cpp PROPERTIES COMPILE_DEFINITIONS
                            LOCKSTEP_CODE_ID="${code_id}")

option(LOCKSTEP_CUDA "Compile the candle loop with nvcc too, where there is one" ON)
find_program(LOCKSTEP_NVCC nvcc HINTS /usr/local/cuda/bin)
if(LOCKSTEP_CUDA AND LOCKSTEP_NVCC AND NOT DEFINED LOCKSTEP_NVCC_STATUS)
  # An nvcc that is too old, or refuses this g++, must not fail a build that has no need of it.
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.cu "#include <concepts>\n__global__ void probe() {}\n")
  execute_process(COMMAND ${LOCKSTEP_NVCC} -std=c++20 -arch=sm_75 -ptx probe.cu
                  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                  RESULT_VARIABLE status ERROR_VARIABLE complaint)
  set(LOCKSTEP_NVCC_STATUS ${status} CACHE INTERNAL "0 when nvcc can compile C++20")
  if(NOT status EQUAL 0)
    message(WARNING "The loop is not compiled for CUDA, as ${LOCKSTEP_NVCC} fails: ${complaint}")
  endif()
endif()
if(LOCKSTEP_CUDA AND LOCKSTEP_NVCC_STATUS EQUAL 0)
  set(ptx ${CMAKE_BINARY_DIR}/loop.ptx)
  add_custom_command(
    OUTPUT ${ptx}
    COMMAND ${LOCKSTEP_NVCC} -std=c++20 -arch=sm_75 --fmad=false --Werror=cross-execution-space-call
            -I${CMAKE_BINARY_DIR}/layers/strategy -I${CMAKE_BINARY_DIR}/layers/kernels -MD -MF
            ${ptx}.d -ptx ${CMAKE_CURRENT_SOURCE_DIR}/backends/cuda.cu -o ${ptx}
    DEPENDS backends/cuda.cu
    DEPFILE ${ptx}.d
    COMMENT "Compiling the candle loop with nvcc")
  add_custom_target(lockstep_ptx ALL DEPENDS ${ptx})
endif()
