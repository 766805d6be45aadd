#pragma once

#include <memory>

#include "exchange/transport/async.hpp"
#include "exchange/venues/registry.hpp"
#include "kernels/model/market.hpp"
#include "simulator/options.hpp"

namespace lockstep {

class VenueServer;

/// `lockstep exchange`: replays candles as a venue would send them,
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
  std::unique_ptr<VenueServer> server_;
};

}  // namespace lockstep
