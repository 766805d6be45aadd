#pragma once

#include <memory>

#include "exchange/transport/async.hpp"
#include "exchange/venues/registry.hpp"
#include "kernels/model/market.hpp"
#include "simulator/options.hpp"

namespace lockstep {

/// A simulator of one venue's protocol.
class VenueServer {
 public:
  virtual ~VenueServer() = default;

  virtual const VenueConfig& venue() const = 0;
};

std::unique_ptr<VenueServer> serve_as_binance(const Executor& executor, Market market,
                                              Millis timeframe, const SimulatorOptions& options);
std::unique_ptr<VenueServer> serve_as_oanda(const Executor& executor, Market market,
                                            Millis timeframe, const SimulatorOptions& options);

}  // namespace lockstep
