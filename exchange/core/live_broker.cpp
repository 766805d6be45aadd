#include "exchange/core/live_broker.hpp"

#include <utility>

namespace lockstep {

void LiveBroker::observe(const Quote& quote) {
  events_.emplace_back(
      ExecutableQuote{quote.pair, quote.candle, quote.bid, quote.ask, quote.into_candle});
  deliver();
}

void LiveBroker::deliver() {
  if (std::exchange(delivering_, true)) return;
  while (!events_.empty()) {
    const BrokerEvent event = std::move(events_.front());
    events_.pop_front();
    sink_(event);
    delivered(event);
  }
  delivering_ = false;
}

}  // namespace lockstep
