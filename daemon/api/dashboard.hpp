#pragma once

#include "exchange/transport/message.hpp"

namespace lockstep {

/// One page with all that it needs, which may talk to its own origin alone.
HttpResponse dashboard_page();

}  // namespace lockstep
