// The files that go into an HTML report. backtest/CMakeLists.txt embeds them, and lists the scripts
// in the order in which they run.
#pragma once

#include "base/embedded.hpp"

namespace lockstep {

EmbeddedFiles report_files();
EmbeddedFiles dygraphs_files();
EmbeddedFiles dygraphs_licence();

}  // namespace lockstep
