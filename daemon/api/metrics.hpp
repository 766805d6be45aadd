#pragma once

#include <string>

#include "base/json_fwd.hpp"

namespace lockstep {

/// The status in Prometheus's text format.
std::string prometheus_page(const Json& status);

}  // namespace lockstep
