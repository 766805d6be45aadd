// How the daemon's other threads keep out of the way of the loop that trades.
#pragma once

namespace lockstep {

/// From now on this thread, and those that it starts, give way at once to any other that wakes.
void yield_to_trading();

/// The same as far as it can be had while this thread keeps a share of a busy machine, so that an
/// operator is still answered there.
void serve_behind_trading();

}  // namespace lockstep
