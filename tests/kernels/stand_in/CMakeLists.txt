add_library(lockstep_stand_in SHARED driver.cpp kernels.cpp machine.cpp)
set_target_properties(lockstep_stand_in PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(lockstep_stand_in PRIVATE ../.. ${CMAKE_BINARY_DIR}/layers/lockstep_kernels)
target_include_directories(lockstep_stand_in SYSTEM PRIVATE ${LOCKSTEP_CUDA_HEADERS})
target_link_libraries(lockstep_stand_in PRIVATE lockstep_strategy)

# A program takes it for the driver only when a test puts this folder on LD_LIBRARY_PATH.
file(CREATE_LINK liblockstep_stand_in.so ${CMAKE_CURRENT_BINARY_DIR}/libcuda.so.1 SYMBOLIC)
