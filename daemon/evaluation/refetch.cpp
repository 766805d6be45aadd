#include "daemon/evaluation/refetch.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

namespace lockstep {

Task<PairCandles> refetch(Venue* venue, std::vector<std::string> pairs, Millis timeframe,
                          Millis from, Millis to) {
  constexpr Millis most_refetched = 999;
  const Millis first = std::max(from, to - std::min(to, most_refetched * timeframe));
  PairCandles all;
  try {
    for (int pair = 0; pair < std::ssize(pairs); ++pair) {
      const std::vector<Candle> candles = co_await venue->candles(pair, first, to);
      for (const Candle& candle : candles) all.emplace_back(pairs[pair], candle);
    }
  } catch (const std::runtime_error& error) {
    spdlog::info("recent candles could not be checked for revisions: {}", error.what());
  }
  co_return all;
}

}  // namespace lockstep
