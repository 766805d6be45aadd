lockstep_layer(backtest backtest.cpp grid.cpp metrics.cpp output.cpp settings.cpp sweep.cpp)
target_link_libraries(lockstep_backtest PUBLIC lockstep_base lockstep_kernels)
