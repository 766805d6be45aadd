#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/embedded.hpp"

namespace lockstep {

EmbeddedFiles template_files();

/// Returns a file of cli/support/templates, with each @name@ replaced by its value. An @name@
/// within a value is left alone.
std::string filled_template(std::string_view name,
                            const std::map<std::string, std::string>& values);

}  // namespace lockstep
