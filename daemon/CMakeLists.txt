lockstep_layer(daemon)
lockstep_unit(lockstep_daemon engine engine/*.cpp engine/*/*.cpp journal/*.cpp journal/*/*.cpp)
lockstep_unit(lockstep_daemon runtime adapt/*.cpp epochs/*.cpp evaluation/*.cpp evaluation/*/*.cpp
              field/*.cpp inputs/*.cpp runtime/*.cpp workers/*.cpp)
lockstep_unit(lockstep_daemon service alerts/*.cpp api/*.cpp client/*.cpp config/*.cpp service/*.cpp
              status/*.cpp OPTIONS ${LOCKSTEP_COLD})
target_link_libraries(
  lockstep_daemon
  PUBLIC lockstep_backtest lockstep_exchange
  PRIVATE tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
lockstep_embed(lockstep_daemon schema_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/api FILES schemas.json)
lockstep_embed(lockstep_daemon dashboard_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/api/dashboard
               FILES body.html style.css client.js charts.js panels.js main.js)
