# Optimised, unlike the other tests, because it lives thousands of lives.
add_library(lockstep_rehearsal STATIC)
lockstep_unit(lockstep_rehearsal rehearsal *.cpp)
target_include_directories(lockstep_rehearsal PUBLIC ../..)
target_link_libraries(lockstep_rehearsal PUBLIC lockstep_daemon lockstep_simulator)
target_compile_definitions(lockstep_rehearsal PRIVATE LOCKSTEP_SOURCE="${PROJECT_SOURCE_DIR}")

add_executable(lockstep_simulation program/main.cpp)
target_link_libraries(lockstep_simulation PRIVATE lockstep_rehearsal)
set_target_properties(lockstep_simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
