#include "daemon/engine/orders/converger.hpp"

namespace lockstep::engine {

void Converger::converge(int pair) {
  // Nothing is done before the history is read. Even what looks like dust may have
  // been sold by an order that the journal lacks.
  if (sync_.awaits_history(pair) && !sync_.is_in_batch()) {
    planner_.hurry_history(pair);
    return;
  }
  if (!sync_.awaits_history(pair) && hand_sales_.book_if_ready(pair)) {
    // The sale may have closed the position, and the differences are listed as they are after that.
    converge(pair);
    reconciler_.update_differences();
  }
  closer_.close_if_done(pair);
  if (sync_.is_in_batch()) return;
  planner_.update_entry(pair);
  planner_.update_exits(pair);
}

}  // namespace lockstep::engine
