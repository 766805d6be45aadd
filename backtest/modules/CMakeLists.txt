target_sources(
  lockstep_backtest
  PRIVATE arguments.cpp builder.cpp chains.cpp compiler.cpp declarations.cpp diagnosis.cpp dwarf.cpp
          elf.cpp image.cpp loader.cpp memory_file.cpp mistakes.cpp place.cpp recipe.cpp source.cpp
          staleness.cpp)
target_link_libraries(lockstep_backtest PRIVATE spdlog::spdlog ${CMAKE_DL_LIBS})

# The program carries the headers that users' strategies are compiled with.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/kernels/*.hpp ${PROJECT_SOURCE_DIR}/strategy/*.hpp)
lockstep_embed(lockstep_backtest library_headers FOLDER ${PROJECT_SOURCE_DIR} FILES ${headers})
