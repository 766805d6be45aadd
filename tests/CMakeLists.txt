find_package(Catch2 REQUIRED)
include(Catch)

file(GLOB test_sources CONFIGURE_DEPENDS */*.cpp)
add_executable(lockstep_tests ${test_sources})
add_dependencies(lockstep_tests lockstep)
target_include_directories(lockstep_tests PRIVATE .)
target_link_libraries(lockstep_tests PRIVATE lockstep_daemon Catch2::Catch2 OpenSSL::SSL)
target_compile_definitions(lockstep_tests PRIVATE LOCKSTEP_PROGRAM="$<TARGET_FILE:lockstep>"
                                                  LOCKSTEP_SOURCE="${PROJECT_SOURCE_DIR}")
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_DEFINITIONS
                            LOCKSTEP_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
# Optimising the tests would take longer than running them.
target_compile_options(lockstep_tests PRIVATE -O0)
catch_discover_tests(lockstep_tests PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT LOCKSTEP_SANITIZE)
  add_test(NAME "no AVX code can be linked into the portable path"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/check_avx_symbols.sh
                   $<TARGET_FILE:lockstep_kernels>)
  add_test(NAME "NEON gives the pinned digests under qemu"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/check_neon.sh ${CMAKE_BINARY_DIR}/aarch64)
  set_tests_properties("NEON gives the pinned digests under qemu"
                       PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: " COST 100)
endif()
add_subdirectory(kernels/fingerprints)
add_test(NAME "every back end gives the pinned digests" COMMAND lockstep_fingerprints)
if(TARGET lockstep_ptx)
  add_test(NAME "nvcc fuses no operation of the loop"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/check_ptx.sh ${CMAKE_BINARY_DIR}/loop.ptx)
endif()
