// Decides how much of the journal is kept, and prunes the rest.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/journal/journal.hpp"
#include "exchange/transport/async.hpp"

namespace lockstep {

/// Candles that open before the returned time are older than `journal.keep`, and no
/// evaluation, round or field will read them. `needed_from` is the latest evaluation's, and `now`
/// is market time.
Millis retention_horizon(const Config& config, const Epoch& epoch, Millis needed_from, Millis now);

/// Prunes on the loop, which alone writes the journal, in slices that are too short to delay
/// trading.
class Pruner {
 public:
  Pruner(Executor loop, Journal& journal) : loop_(std::move(loop)), journal_(journal) {}

  void prune_before(Millis horizon);

 private:
  Task<> work();

  Executor loop_;
  Journal& journal_;
  Millis horizon_ = 0;
  bool is_working_ = false;
};

}  // namespace lockstep
