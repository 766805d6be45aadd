lockstep_layer(cli)
lockstep_unit(lockstep_cli commands commands/*.cpp commands/*/*.cpp OPTIONS ${LOCKSTEP_COLD})
lockstep_unit(lockstep_cli support support/*.cpp support/*/*.cpp OPTIONS ${LOCKSTEP_COLD})
target_link_libraries(lockstep_cli PUBLIC lockstep_daemon lockstep_simulator PRIVATE CLI11::CLI11)
lockstep_embed(lockstep_cli template_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/support/templates
               FILES completion.bash.in first.toml.in lockstep.1.in starter.hpp.in starter.py.in)

# Of a template that several units use, the linker keeps the first copy that it meets. So these
# units go before the barely optimised ones of this folder.
add_executable(lockstep $<TARGET_OBJECTS:lockstep_base> $<TARGET_OBJECTS:lockstep_transport>
                        $<TARGET_OBJECTS:lockstep_exchange> main.cpp)
target_link_libraries(lockstep PRIVATE lockstep_cli)
set_target_properties(lockstep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
if(TARGET lockstep_arrow)
  add_dependencies(lockstep lockstep_arrow)
endif()
add_custom_command(TARGET lockstep POST_BUILD WORKING_DIRECTORY ${CMAKE_BINARY_DIR}
                   COMMAND lockstep manual > lockstep.1 COMMAND lockstep completion > lockstep.bash)
