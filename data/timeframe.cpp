#include "data/timeframe.hpp"

#include <algorithm>
#include <map>

#include "base/time/time.hpp"

namespace lockstep {
namespace {

/// Whether the steps under `usual` all lie beside a break, as a session's short first or last
/// candle does.
bool are_session_ends(std::span<const Candle> candles, Millis usual) {
  const auto is_break_before = [&](std::size_t index) {
    return index == 0 || index == candles.size() ||
           candles[index].time - candles[index - 1].time > 2 * usual;
  };
  std::size_t count = 0;
  for (std::size_t index = 1; index < candles.size(); ++index) {
    if (candles[index].time - candles[index - 1].time >= usual) continue;
    if (!is_break_before(index - 1) && !is_break_before(index + 1)) return false;
    ++count;
  }
  return count > 1;
}

}  // namespace

Millis timeframe_of(std::span<const Candle> candles, std::optional<Millis> named,
                    Reading& reading) {
  std::map<Millis, std::size_t> steps;
  auto latest = steps.end();
  for (std::size_t index = 1; index < candles.size(); ++index) {
    const Millis step = candles[index].time - candles[index - 1].time;
    if (latest == steps.end() || latest->first != step) latest = steps.try_emplace(step).first;
    ++latest->second;
  }
  const Millis shortest = steps.begin()->first;
  const Millis usual =
      std::ranges::max_element(steps, {}, [](const auto& step) { return step.second; })->first;
  if (shortest >= millis_per_day - millis_per_hour && shortest < millis_per_day)
    return millis_per_day;
  std::size_t odd = 0;
  for (const auto& [step, count] : steps) odd += step % usual == 0 ? 0 : count;
  // Months that are stamped on their first or last working day are up to 33 days apart.
  if (odd > 0 && usual > 27 * millis_per_day && usual < 34 * millis_per_day) return month_timeframe;
  if (shortest < usual && named != shortest && usual < millis_per_day &&
      are_session_ends(candles, usual))
    return usual;
  const bool is_thin =
      usual % shortest == 0 && (named == shortest || (named != usual && 20 * odd > candles.size()));
  if (is_thin) return shortest;
  // Summer time takes an hour from a candle.
  if (shortest < usual && shortest != usual - millis_per_hour) {
    reading.warn(fmt::format("its candles are read as {}, though some are only {} apart",
                             format_duration(usual), format_duration(shortest)));
  }
  return usual;
}

}  // namespace lockstep
