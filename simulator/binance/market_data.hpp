// A replay in the words of Binance Spot: REST replies and stream payloads. No I/O.
#pragma once

#include <string>

#include "exchange/transport/message.hpp"
#include "simulator/replay/replay.hpp"

namespace lockstep::sim::binance {

HttpResponse answer_rest(const Replay& replay, const ReplayTime& clock, const HttpRequest& request);

std::string kline_payload(const std::string& symbol, Millis timeframe, const Candle& candle,
                          bool closed, Millis now);
std::string quote_payload(const std::string& symbol, const Replay::BestPrices& quote,
                          std::size_t update);
std::string shutdown_payload(Millis now);
std::string step_payload(Millis now, bool is_last);

}  // namespace lockstep::sim::binance
