#pragma once

#include <memory>

#include "exchange/sim/options.hpp"
#include "exchange/transport/async.hpp"
#include "exchange/venues.hpp"
#include "kernels/market.hpp"

namespace lockstep {

/// `lockstep exchange`: replays candles over HTTP and websockets as Binance Spot would send them,
/// and trades for one account if it is given one.
class Simulator {
 public:
  Simulator(const Executor& executor, Market market, Millis timeframe,
            const SimulatorOptions& options);
  ~Simulator();
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;

  /// The settings with which a daemon trades all that is served here.
  const VenueConfig& venue() const;

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace lockstep
