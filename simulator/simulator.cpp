#include "simulator/simulator.hpp"

#include "simulator/server.hpp"

namespace lockstep {

Simulator::Simulator(const Executor& executor, Market market, Millis timeframe,
                     const SimulatorOptions& options)
    : server_((options.venue == "oanda" ? serve_as_oanda : serve_as_binance)(
          executor, std::move(market), timeframe, options)) {}

Simulator::~Simulator() = default;

const VenueConfig& Simulator::venue() const { return server_->venue(); }

}  // namespace lockstep
