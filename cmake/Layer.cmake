# Compiler settings that every target shares, and the functions that declare a layer.
include_guard(GLOBAL)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH LOCKSTEP_ROOT)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The same objects go into the program and into the Python module.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Optimising is two thirds of the compile time, so each unit gets only as much as it gains from.
# The level is -O1 unless the unit asks for one of these. Sanitizer builds have one level throughout.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
if(CMAKE_BUILD_TYPE STREQUAL Release)
  set(LOCKSTEP_VECTORISED -O3) # The candle loops, and unpacking the store.
  set(LOCKSTEP_HOT -O2) # Code that runs for every row of a file, every trial or every message.
  set(LOCKSTEP_COLD -Og) # Code that runs once a command or a request.
endif()

# GCC spends an eighth of its time collecting garbage, which it can skip where memory is plentiful.
cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR megabytes_a_core "${megabytes} / ${cores}")
if(megabytes_a_core GREATER 3500)
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=2000000>)
endif()

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
endif()

option(LOCKSTEP_WERROR "Treat compiler warnings as errors" OFF)
set(LOCKSTEP_SANITIZE "" CACHE STRING "Sanitizers, as given to -fsanitize=")

# A fused multiply-add rounds once where other back ends round twice, and one bit can flip a trade.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers $<$<BOOL:${LOCKSTEP_WERROR}>:-Werror>)
# GCC takes a source that a unit includes for a header, where unnamed namespaces would be a mistake.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# GCC takes the frame allocator of Asio's coroutines for a mismatch when it inlines one half of it.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)
if(LOCKSTEP_SANITIZE)
  add_compile_options(-fsanitize=${LOCKSTEP_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${LOCKSTEP_SANITIZE})
  # GCC warns, in every file, that ThreadSanitizer does not model the fences inside Asio.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()

# Lets targets that link `target` include "<name>/file.hpp" from the calling folder, and no other
# folder. So an include against the order of the layers fails to compile.
function(lockstep_export_folder target scope name)
  set(include_root ${CMAKE_BINARY_DIR}/layers/${target})
  cmake_path(GET name PARENT_PATH parent)
  file(MAKE_DIRECTORY ${include_root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  target_include_directories(${target} ${scope} ${include_root})
endfunction()

# Declares the calling folder as the library lockstep_<name>. lockstep_unit() gives it its sources.
function(lockstep_layer name)
  add_library(lockstep_${name} STATIC)
  file(RELATIVE_PATH folder ${LOCKSTEP_ROOT} ${CMAKE_CURRENT_SOURCE_DIR})
  lockstep_export_folder(lockstep_${name} PUBLIC ${folder})
endfunction()

# lockstep_unit(<target> <name> <pattern>... [OPTIONS <compiler option>...])
#
# Compiles the sources that match the patterns as one translation unit. A source of a hundred lines
# spends nearly all of its time on library headers, and a unit reads those once. In return, two
# sources of a unit cannot use the same name in their unnamed namespaces.
function(lockstep_unit target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" OPTIONS)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})
  set(includes "// Written by lockstep_unit() in cmake/Layer.cmake.\n")
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH source ${CMAKE_CURRENT_BINARY_DIR} ${source})
    string(APPEND includes "#include \"${source}\"\n")
  endforeach()
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/${name}_unit.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}" @ONLY)
  target_sources(${target} PRIVATE ${unit})
  set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS "${arg_OPTIONS}")
endfunction()
