# cmake -DFOLDER=<folder> -P Logged.cmake -- <command>...
# Runs the command, keeps what it says in <folder>/log.txt, and shows that only if it fails.
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE 5 ${last})
  list(APPEND command "${CMAKE_ARGV${index}}")
endforeach()
file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER})
execute_process(COMMAND ${command} RESULT_VARIABLE status OUTPUT_VARIABLE said ERROR_VARIABLE said)
file(WRITE ${FOLDER}/log.txt "${said}")
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${said}")
endif()
