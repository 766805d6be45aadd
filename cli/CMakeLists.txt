lockstep_layer(
  cli
  command.cpp backtest.cpp check.cpp demo.cpp doctor.cpp exchange.cpp run.cpp status.cpp strategy.cpp sweep.cpp
  montecarlo.cpp optimize.cpp resumption.cpp search_flags.cpp study.cpp walkforward.cpp
  control.cpp daemon_client.cpp explain.cpp policy_walk.cpp
  manifest.cpp recorded.cpp rerun.cpp starter.cpp
  experiment.cpp market_flags.cpp output_file.cpp progress_bar.cpp replay_flags.cpp shared_flags.cpp stop_signal.cpp)
target_link_libraries(lockstep_cli PUBLIC lockstep_daemon PRIVATE Boost::headers CLI11::CLI11)
lockstep_embed(lockstep_cli starter_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR} FILES starter.hpp.in)
target_compile_definitions(lockstep_cli PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")

add_executable(lockstep main.cpp)
target_link_libraries(lockstep PRIVATE lockstep_cli)
set_target_properties(lockstep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
