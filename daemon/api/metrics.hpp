#pragma once

#include <string>

#include "daemon/status/status.hpp"

namespace lockstep {

/// Gives the status in Prometheus's text format, for /metrics.
std::string prometheus_page(const Status& status);

}  // namespace lockstep
