# Optional. It takes Arrow 24 or newer: a pyarrow folder, or a prefix such as conda's.
set(LOCKSTEP_ARROW "" CACHE PATH "Where Apache Arrow is, for Feather and Parquet")
if(SKBUILD AND NOT LOCKSTEP_ARROW)
  # pyproject.toml has pyarrow installed for the build.
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0])"
                  OUTPUT_VARIABLE LOCKSTEP_ARROW OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT LOCKSTEP_ARROW)
  return()
endif()

# The wheel has only the versioned names.
foreach(name arrow parquet)
  file(GLOB found ${LOCKSTEP_ARROW}/lib${name}.so* ${LOCKSTEP_ARROW}/lib/lib${name}.so*)
  if(NOT found)
    message(FATAL_ERROR "LOCKSTEP_ARROW is ${LOCKSTEP_ARROW}, which has no lib${name}.so")
  endif()
  list(GET found 0 library)
  list(APPEND libraries ${library})
endforeach()

add_library(lockstep_arrow MODULE part.cpp)
target_include_directories(lockstep_arrow PRIVATE ${CMAKE_BINARY_DIR}/layers/lockstep_data)
target_include_directories(lockstep_arrow SYSTEM PRIVATE ${LOCKSTEP_ARROW}/include)
target_link_libraries(lockstep_arrow PRIVATE lockstep_strategy ${libraries})
set_target_properties(lockstep_arrow PROPERTIES PREFIX "" OUTPUT_NAME lockstep-arrow
                                                LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

file(GLOB notices ${LOCKSTEP_ARROW}-*.dist-info/licenses/*.txt ${LOCKSTEP_ARROW}-*.dist-info/*E.txt)
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS lockstep_arrow DESTINATION lib/lockstep)
install(TARGETS lockstep_arrow DESTINATION lockstep_program/lib/lockstep ${in_wheel})
if(notices)
  # pyarrow's libraries need no others, so they are installed with the plugin.
  set_target_properties(lockstep_arrow PROPERTIES INSTALL_RPATH $ORIGIN)
  install(FILES ${libraries} DESTINATION lib/lockstep)
  install(FILES ${notices} DESTINATION share/doc/lockstep/apache-arrow)
  install(FILES ${libraries} DESTINATION lockstep_program/lib/lockstep ${in_wheel})
  install(FILES ${notices} DESTINATION lockstep_program/licences/apache-arrow ${in_wheel})
else()
  set_target_properties(lockstep_arrow PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
