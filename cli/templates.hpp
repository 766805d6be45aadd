#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/embedded.hpp"

namespace lockstep {

EmbeddedFiles template_files();

/// A file of cli/templates, with a value for each @name@ in it. The values are not searched for
/// more.
std::string filled_template(std::string_view name,
                            const std::map<std::string, std::string>& values);

}  // namespace lockstep
