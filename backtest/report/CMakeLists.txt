target_sources(lockstep_backtest PRIVATE analysis.cpp breakdowns.cpp chart_data.cpp csv.cpp
                                         curves.cpp document.cpp excursion.cpp luck_report.cpp
                                         overview.cpp page.cpp plots.cpp study_report.cpp tally.cpp
                                         text.cpp)
target_link_libraries(lockstep_backtest PRIVATE OpenSSL::Crypto ZLIB::ZLIB)

lockstep_embed(lockstep_backtest report_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/page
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
