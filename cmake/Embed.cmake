include_guard(GLOBAL)

# lockstep_embed(<target> <function> FOLDER <folder> FILES <name>...)
#
# Compiles files into the target as data, and defines `EmbeddedFiles lockstep::<function>()`, which
# its user declares: see base/embedded.hpp. The names are relative to the folder. The source is
# written while configuring, so that linters find it before anything is built.
function(lockstep_embed target function)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" FOLDER FILES)
  set(entries "")
  foreach(name IN LISTS arg_FILES)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${arg_FOLDER}/${name}")
    file(READ "${arg_FOLDER}/${name}" bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND entries "      {\"${name}\", \"${bytes}\"sv},\n")
  endforeach()

  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
// Written by cmake/Embed.cmake.
// NOLINTBEGIN
#include "base/embedded.hpp"

#pragma GCC diagnostic ignored "-Woverlength-strings"

namespace lockstep {

EmbeddedFiles @function@() {
  using namespace std::string_view_literals;
  static constexpr EmbeddedFile files[] = {
@entries@  };
  return files;
}

}  // namespace lockstep
// NOLINTEND
]])
  target_sources(${target} PRIVATE "${source}")
endfunction()
