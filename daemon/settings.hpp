#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backtest/settings.hpp"
#include "base/json_fwd.hpp"
#include "exchange/paper/paper_fills.hpp"

namespace lockstep {

/// All that decides which trades are made.
struct Settings {
  std::string market;  ///< The venue's name, with " replay" after it for a simulator.
  std::vector<std::string> pairs;
  std::vector<Instrument> instruments;  ///< [pair]
  Millis timeframe = 0;
  StrategyChoice strategy;
  std::string code_id;
  Terms terms;
  PaperFills fills = PaperFills::quotes;
};

Json settings_json(const Settings& settings);
Settings settings_from_json(const Json& json);

/// A period traded under one set of settings. It lasts until the next one starts.
struct Epoch {
  std::int64_t id = 0;
  Millis start = 0;   ///< The open of its first candle.
  Millis warmup = 0;  ///< How long before that the candles begin that warm its strategies.
  Settings settings;
};

}  // namespace lockstep
