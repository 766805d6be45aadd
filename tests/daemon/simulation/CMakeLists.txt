# Optimised, unlike the other tests, because it lives thousands of lives.
add_library(lockstep_rehearsal STATIC audit.cpp life.cpp margin_audit.cpp network.cpp operator.cpp
                                      rehearsal.cpp simulated_daemon.cpp venue_record.cpp)
set_target_properties(lockstep_rehearsal PROPERTIES UNITY_BUILD ON)
target_include_directories(lockstep_rehearsal PUBLIC ../..)
target_link_libraries(lockstep_rehearsal PUBLIC lockstep_daemon)
target_compile_definitions(lockstep_rehearsal PRIVATE LOCKSTEP_SOURCE="${PROJECT_SOURCE_DIR}")

add_executable(lockstep_simulation main.cpp)
target_link_libraries(lockstep_simulation PRIVATE lockstep_rehearsal)
set_target_properties(lockstep_simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
