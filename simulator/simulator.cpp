#include "simulator/simulator.hpp"

#include "simulator/server.hpp"

namespace lockstep {

Simulator::Simulator(const Executor& executor, Market market, Millis timeframe,
                     const SimulatorOptions& options)
    : server_((options.venue == "oanda" ? sim::oanda::make_server : sim::binance::make_server)(
          executor, std::move(market), timeframe, options)) {}

Simulator::~Simulator() = default;

const VenueEndpoint& Simulator::endpoint() const { return server_->endpoint(); }

}  // namespace lockstep
