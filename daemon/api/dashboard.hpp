#pragma once

#include "exchange/transport/message.hpp"

namespace lockstep {

/// Gives the dashboard as one page that holds its scripts and styles, and may talk only to its own
/// origin.
HttpResponse dashboard_page();

}  // namespace lockstep
