lockstep_layer(backtest backtest.cpp grid.cpp inputs.cpp metrics.cpp output.cpp pair_list.cpp
               screen.cpp settings.cpp sweep.cpp)
target_link_libraries(lockstep_backtest PUBLIC lockstep_base lockstep_kernels)
add_subdirectory(modules)
add_subdirectory(report)
