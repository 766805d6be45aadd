# Also builds on its own, with nothing but a compiler: cmake -S kernels -B build-kernels
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(lockstep_kernels CXX)
  include(../cmake/Layer.cmake)
  add_subdirectory(../strategy strategy)
endif()

find_package(Threads REQUIRED)

lockstep_layer(kernels)
lockstep_unit(lockstep_kernels kernels *.cpp model/*.cpp)
target_sources(lockstep_kernels PRIVATE cpu/portable.cpp cpu/scalar.cpp)
target_link_libraries(lockstep_kernels PUBLIC lockstep_strategy Threads::Threads)
target_compile_options(lockstep_kernels PRIVATE ${LOCKSTEP_HOT})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(lockstep_kernels PRIVATE cpu/avx2.cpp cpu/avx512.cpp)
  set_source_files_properties(cpu/avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
  set_source_files_properties(cpu/avx512.cpp PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512dq")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  target_sources(lockstep_kernels PRIVATE cpu/neon.cpp)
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
set_source_files_properties(cpu/scalar.cpp PROPERTIES COMPILE_DEFINITIONS
                            LOCKSTEP_CODE_ID="${code_id}")

add_subdirectory(cuda)
