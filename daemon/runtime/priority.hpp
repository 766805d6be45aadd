// Lowers the priority of the daemon's other threads, to keep them out of the trading loop's way.
#pragma once

namespace lockstep {

/// From now on this thread, and those that it starts, give way at once to any other that wakes.
void yield_to_trading();

/// Lowers this thread's priority less far than yield_to_trading(). It keeps a share of a busy
/// machine, so that an operator is still answered there.
void serve_behind_trading();

}  // namespace lockstep
