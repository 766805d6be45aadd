#include "data/store/spans.hpp"

#include <algorithm>

namespace lockstep {

std::vector<TimeSpan> united(std::vector<TimeSpan> spans) {
  std::ranges::sort(spans, {}, &TimeSpan::from);
  std::vector<TimeSpan> all;
  for (const TimeSpan& span : spans) {
    if (all.empty() || span.from > all.back().to) all.push_back(span);
    all.back().to = std::max(all.back().to, span.to);
  }
  return all;
}

std::vector<TimeSpan> uncovered(const TimeSpan& wanted, std::span<const Candle> candles,
                                Millis timeframe, std::vector<TimeSpan> settled) {
  for (const Candle& candle : candles) {
    if (settled.empty() || settled.back().to != candle.time)
      settled.push_back({candle.time, candle.time});
    settled.back().to += timeframe;
  }
  std::vector<TimeSpan> missing;
  Millis reached = wanted.from;
  settled.push_back({wanted.to, wanted.to});
  for (const TimeSpan& span : united(std::move(settled))) {
    if (reached < std::min(span.from, wanted.to))
      missing.push_back({reached, std::min(span.from, wanted.to)});
    reached = std::max(reached, span.to);
  }
  return missing;
}

}  // namespace lockstep
