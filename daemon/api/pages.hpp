// The status in forms other than JSON. Each takes the object of /api/v1/status.
#pragma once

#include <string>
#include <vector>

#include "base/json_fwd.hpp"

namespace lockstep {

std::string prometheus_page(const Json& status);

/// A page that reloads itself, with a link to each of `paths`.
std::string status_page(const Json& status, const std::vector<std::string>& paths);

}  // namespace lockstep
