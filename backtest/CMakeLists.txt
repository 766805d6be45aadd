lockstep_layer(backtest)
lockstep_unit(lockstep_backtest run *.cpp market/*.cpp run/*.cpp adapt/*.cpp search/*.cpp
              search/*/*.cpp validation/*.cpp validation/*/*.cpp OPTIONS ${LOCKSTEP_HOT})
lockstep_unit(lockstep_backtest api api/*.cpp record/*.cpp compiler/*.cpp compiler/*/*.cpp
              OPTIONS ${LOCKSTEP_COLD})
lockstep_unit(lockstep_backtest report report/*.cpp report/*/*.cpp)
target_link_libraries(
  lockstep_backtest
  PUBLIC lockstep_data
  PRIVATE muparser::muparser OpenSSL::Crypto ZLIB::ZLIB ${CMAKE_DL_LIBS})

# The program carries the headers that users' strategies are compiled with.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/kernels/*.hpp ${PROJECT_SOURCE_DIR}/strategy/*.hpp)
lockstep_embed(lockstep_backtest library_headers FOLDER ${PROJECT_SOURCE_DIR} FILES ${headers})

# It also carries the part of the Python package that turns Python into such a strategy.
set(package ${PROJECT_SOURCE_DIR}/python/lockstep)
file(GLOB_RECURSE translator CONFIGURE_DEPENDS RELATIVE ${package} ${package}/_tracing/*.py
     ${package}/_freqtrade/*.py ${package}/ta/*.py)
lockstep_embed(lockstep_backtest python_files FOLDER ${package} FILES strategy.py ${translator})

lockstep_embed(lockstep_backtest report_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/report/html/assets
               FILES body.html style.css elements.js series.js plotters.js charts.js trades.js main.js)

# Both come with Debian's libjs-dygraphs. Elsewhere, set them to a copy of dygraphs 2.2.
find_path(LOCKSTEP_DYGRAPHS dygraph.min.js PATHS /usr/share/javascript/dygraphs
          DOC "The folder with dygraph.min.js and dygraph.css" NO_DEFAULT_PATH
          NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_file(LOCKSTEP_DYGRAPHS_LICENCE NAMES copyright LICENSE.txt
          PATHS /usr/share/doc/libjs-dygraphs ${LOCKSTEP_DYGRAPHS} ${LOCKSTEP_DYGRAPHS}/..
          DOC "The licence notice of dygraphs" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
cmake_path(GET LOCKSTEP_DYGRAPHS_LICENCE PARENT_PATH licence_folder)
cmake_path(GET LOCKSTEP_DYGRAPHS_LICENCE FILENAME licence_name)
lockstep_embed(lockstep_backtest dygraphs_files FOLDER ${LOCKSTEP_DYGRAPHS}
               FILES dygraph.css dygraph.min.js)
lockstep_embed(lockstep_backtest dygraphs_licence FOLDER ${licence_folder} FILES ${licence_name})
