#include "exchange/data/resample.hpp"

#include <algorithm>

#include "base/time.hpp"

namespace lockstep {

std::vector<Candle> join_candles(std::span<const Candle> candles,
                                 const std::function<Millis(Millis)>& open_of) {
  std::vector<Candle> made;
  for (const Candle& candle : candles) {
    const Millis open = open_of(candle.time);
    if (made.empty() || made.back().time != open) {
      made.push_back(candle);
      made.back().time = open;
      continue;
    }
    Candle& whole = made.back();
    whole.high = std::max(whole.high, candle.high);
    whole.low = std::min(whole.low, candle.low);
    whole.close = candle.close;
    whole.volume += candle.volume;
  }
  return made;
}

std::vector<Candle> resample(std::span<const Candle> candles, Millis fine, Millis coarse,
                             Reading& reading) {
  std::vector<Candle> made = join_candles(candles, [&](Millis time) {
    const Millis open = candle_open(time, coarse);
    if (time + fine > open + coarse) {
      throw InputError(
          "{}: the candle of {} lies across two of {}, which begin on the grid of UTC; give finer "
          "candles",
          reading.name, format_time(time), format_duration(coarse));
    }
    return open;
  });
  reading.remark(
      fmt::format("resampled from {} to {}", format_duration(fine), format_duration(coarse)));
  const auto drop = [&](auto place, const char* what) {
    reading.warn(fmt::format("the data {} inside the {} candle of {}, which is left out", what,
                             format_duration(coarse),
                             format_time(std::max<Millis>(place->time, 0))));
    made.erase(place);
  };
  if (!made.empty() && made.front().time < candles.front().time) drop(made.begin(), "begins");
  if (!made.empty() && made.back().time + coarse > candles.back().time + fine)
    drop(made.end() - 1, "ends");
  if (made.empty())
    throw InputError("{}: it does not span one whole candle of {}", reading.name,
                     format_duration(coarse));
  return made;
}

}  // namespace lockstep
