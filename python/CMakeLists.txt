# The module lands beside links to the package's sources, so build/python is a usable PYTHONPATH.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS)
lockstep_unit(_native native native/*.cpp)
target_link_libraries(_native PRIVATE lockstep_backtest)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY lockstep)
install(TARGETS _native LIBRARY DESTINATION lockstep COMPONENT python EXCLUDE_FROM_ALL)

file(GLOB nanobind_licence ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${nanobind_licence} DESTINATION lockstep_program/licences RENAME nanobind.txt
        COMPONENT python EXCLUDE_FROM_ALL)

# nanobind's own sources are not ours to warn of or to lint.
get_target_property(linked _native LINK_LIBRARIES)
list(FILTER linked INCLUDE REGEX "^nanobind")
target_compile_options(${linked} PRIVATE -w)
set_target_properties(${linked} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} lockstep/*.py lockstep/*.pyi)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
endforeach()

set(package ${CMAKE_CURRENT_BINARY_DIR}/lockstep)
add_custom_command(TARGET _native POST_BUILD COMMAND ${Python_EXECUTABLE} -B
                   ${CMAKE_CURRENT_SOURCE_DIR}/write_keyword_types.py ${package})
install(FILES ${package}/_keywords.py DESTINATION lockstep COMPONENT python EXCLUDE_FROM_ALL)
