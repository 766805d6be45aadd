// These files are embedded by daemon/CMakeLists.txt, which lists the scripts in the order in which
// they run.
#pragma once

#include "base/embedded.hpp"

namespace lockstep {

EmbeddedFiles dashboard_files();
EmbeddedFiles schema_files();

}  // namespace lockstep
