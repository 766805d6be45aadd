lockstep_layer(cli)
lockstep_unit(lockstep_cli cli dispatch.cpp check.cpp control.cpp daemon_client.cpp data_export.cpp data_show.cpp data_store.cpp demo.cpp doctor.cpp exchange.cpp explain.cpp init.cpp journal.cpp logging.cpp manual.cpp policy_walk.cpp replay_flags.cpp rerun.cpp run.cpp starter.cpp status.cpp strategy.cpp templates.cpp walkforward.cpp)
target_link_libraries(lockstep_cli PUBLIC lockstep_research lockstep_daemon lockstep_simulator)
lockstep_embed(lockstep_cli template_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/templates
               FILES completion.bash.in first.toml.in lockstep.1.in starter.hpp.in)

# The commands that need no daemon and no network. Python runs them too.
lockstep_layer(research)
lockstep_unit(lockstep_research research backtest.cpp data.cpp experiment.cpp manifest.cpp market_flags.cpp montecarlo.cpp noted_search.cpp optimize.cpp output_file.cpp progress_bar.cpp recorded.cpp resumption.cpp search_flags.cpp shared_flags.cpp source_flags.cpp stop_signal.cpp study.cpp sweep.cpp)
lockstep_unit(lockstep_research command command.cpp)
target_link_libraries(lockstep_research PUBLIC lockstep_backtest PRIVATE CLI11::CLI11)

add_executable(lockstep main.cpp)
target_link_libraries(lockstep PRIVATE lockstep_cli)
set_target_properties(lockstep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
if(TARGET lockstep_arrow)
  add_dependencies(lockstep lockstep_arrow)
endif()
add_custom_command(TARGET lockstep POST_BUILD WORKING_DIRECTORY ${CMAKE_BINARY_DIR}
                   COMMAND lockstep manual > lockstep.1 COMMAND lockstep completion > lockstep.bash)
