# nvcc makes device code alone, which the program carries as data and hands to the driver. So
# nothing links against CUDA, and one binary runs with or without it.
option(LOCKSTEP_CUDA "Build the CUDA back end, where there is a toolkit" ON)
set(LOCKSTEP_CUDA_ARCHITECTURES "75;80;90;100;120" CACHE STRING
    "Machine code is made for those that nvcc knows. Newer GPUs compile the PTX of the first.")

find_program(LOCKSTEP_NVCC nvcc PATHS /usr/local/cuda/bin)
if(LOCKSTEP_CUDA AND LOCKSTEP_NVCC)
  cmake_path(GET LOCKSTEP_NVCC PARENT_PATH toolkit_programs)
  find_path(LOCKSTEP_CUDA_HEADERS cuda.h HINTS ${toolkit_programs}/../include /usr/local/cuda/include)
  if(NOT DEFINED LOCKSTEP_NVCC_STATUS)
    # An nvcc that is too old, or refuses this g++, must not fail a build that has no need of it.
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.cu
         "#include <concepts>\n__global__ void probe() {}\n")
    execute_process(COMMAND ${LOCKSTEP_NVCC} -std=c++20 -arch=sm_75 -ptx probe.cu
                    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                    RESULT_VARIABLE status ERROR_VARIABLE complaint)
    set(LOCKSTEP_NVCC_STATUS ${status} CACHE INTERNAL "0 when nvcc can compile C++20")
    if(NOT status EQUAL 0)
      message(WARNING "There will be no CUDA back end, as ${LOCKSTEP_NVCC} fails: ${complaint}")
    endif()
  endif()
endif()
if(NOT (LOCKSTEP_CUDA AND LOCKSTEP_CUDA_HEADERS AND LOCKSTEP_NVCC_STATUS EQUAL 0))
  target_sources(lockstep_kernels PRIVATE absent.cpp)
  return()
endif()

execute_process(COMMAND ${LOCKSTEP_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
list(GET LOCKSTEP_CUDA_ARCHITECTURES 0 oldest)
set(codes compute_${oldest})
foreach(architecture IN LISTS LOCKSTEP_CUDA_ARCHITECTURES)
  if(known MATCHES "sm_${architecture}\n")
    string(APPEND codes ",sm_${architecture}")
  endif()
endforeach()
set(LOCKSTEP_NVCC_LANGUAGE -std=c++20 --fmad=false --expt-relaxed-constexpr
                           --Werror=cross-execution-space-call CACHE INTERNAL "")
set(flags ${LOCKSTEP_NVCC_LANGUAGE} -arch=compute_${oldest} -code=${codes} -fatbin)
# The program compiles users' strategies with the same flags.
list(JOIN flags "\", \"" quoted_flags)
set(quoted_flags "\"${quoted_flags}\"")
set(LOCKSTEP_NVCC_FLAGS "${flags}" CACHE INTERNAL "")

# Compiles a strategy's header to <made>.fatbin, whose kernels' names begin with lockstep_<name>.
# The PTX, and what ptxas says of registers and spills, stay in the folder <made> for the tests.
function(lockstep_device_code name header made)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  add_custom_command(
    OUTPUT ${made}.fatbin
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${made} -P ${here}/Logged.cmake --
            ${LOCKSTEP_NVCC} ${LOCKSTEP_NVCC_FLAGS} --resource-usage --keep --keep-dir=${made}
            -I${LOCKSTEP_ROOT} -DLOCKSTEP_KERNELS=lockstep_${name} -include kernels/user/prelude.hpp
            -include ${header} ${here}/device/unit.cu -MD -MF ${made}.d -o ${made}.fatbin
    DEPFILE ${made}.d
    COMMENT "Compiling ${name} for CUDA"
    VERBATIM)
endfunction()

file(GLOB strategies CONFIGURE_DEPENDS ${LOCKSTEP_ROOT}/strategy/bundled/*.hpp)
list(FILTER strategies EXCLUDE REGEX "/all\\.hpp$")
if(NOT LOCKSTEP_ALL_VARIANTS)
  execute_process(COMMAND nvidia-smi --list-gpus OUTPUT_VARIABLE gpus ERROR_QUIET)
  if(NOT gpus MATCHES "^GPU ")
    set(strategies "")
  endif()
endif()
foreach(strategy IN LISTS strategies)
  cmake_path(GET strategy STEM stem)
  set(made ${CMAKE_CURRENT_BINARY_DIR}/${stem})
  # A file's name must be its strategy's, by which images.cpp finds the code.
  lockstep_device_code(${stem} ${strategy} ${made})
  list(APPEND images ${made}.fatbin)
  string(APPEND image_list " EACH(${stem})")
endforeach()

# Its own target, since a rule serves only those of its own folder.
configure_file(images.cpp.in images.cpp @ONLY)
add_library(lockstep_cuda OBJECT ${CMAKE_CURRENT_BINARY_DIR}/images.cpp ${images})
lockstep_unit(lockstep_cuda cuda batch.cpp blueprint.cpp cross_check.cpp driver.cpp evaluator.cpp
              gpus.cpp kept_sets.cpp resident.cpp staging.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/images.cpp PROPERTIES OBJECT_DEPENDS
                                                                              "${images}")
target_include_directories(lockstep_cuda PRIVATE ${CMAKE_BINARY_DIR}/layers/lockstep_kernels)
target_include_directories(lockstep_cuda SYSTEM PRIVATE ${LOCKSTEP_CUDA_HEADERS})
target_link_libraries(lockstep_cuda PRIVATE lockstep_strategy)
target_sources(lockstep_kernels PRIVATE $<TARGET_OBJECTS:lockstep_cuda>)
target_link_libraries(lockstep_kernels PUBLIC ${CMAKE_DL_LIBS})
