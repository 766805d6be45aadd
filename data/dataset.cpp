#include "data/dataset.hpp"

#include "base/error.hpp"
#include "base/option_name.hpp"
#include "base/time/time.hpp"
#include "data/pair.hpp"
#include "data/quality.hpp"
#include "data/timeframe.hpp"

namespace lockstep {

void check_same_grid(const Series& one, const Series& other, Millis timeframe) {
  auto theirs = other.candles.begin();
  for (std::size_t row = 0; row < one.candles.size(); ++row) {
    const Candle& ours = one.candles[row];
    const Millis next = row + 1 < one.candles.size() ? one.candles[row + 1].time : end_of_time;
    while (theirs != other.candles.end() && theirs->time < ours.time) ++theirs;
    if (theirs == other.candles.end()) return;
    // Summer time makes some days an hour short, and February is three days short.
    Millis shortest = timeframe - (timeframe >= millis_per_day ? millis_per_hour : 0);
    if (timeframe == month_timeframe) shortest -= 3 * millis_per_day;
    if (theirs->time == ours.time || theirs->time >= close_of(ours.time, shortest, next)) continue;
    throw InputError(
        "{} has a candle at {}, inside {}'s of {}; give files whose candles begin together",
        other.pair, format_time(theirs->time), one.pair, format_time(ours.time));
  }
}

Dataset dataset_of(std::vector<CandleRun> runs) {
  Dataset dataset{.timeframe = runs.front().timeframe};
  std::vector<std::string> pairs;
  for (CandleRun& run : runs) {
    if (run.timeframe != dataset.timeframe) {
      throw InputError("{} has {} candles and {} has {}; give files of one timeframe, or {}",
                       runs.front().origin, format_duration(dataset.timeframe), run.origin,
                       format_duration(run.timeframe), "timeframe"_option);
    }
    pairs.push_back(run.pair);
    dataset.datings[run.pair] = std::move(run.dating);
    blaming(run.origin, [&] { check_pairs(pairs); });
    Series series{run.pair, std::move(run.candles)};
    if (!dataset.series.empty()) check_same_grid(dataset.series.front(), series, dataset.timeframe);
    dataset.series.push_back(std::move(series));
  }
  return dataset;
}

Dataset load_dataset(std::span<const std::filesystem::path> files, const DataRequest& request,
                     std::span<const Frame> frames) {
  std::vector<Note> notes;
  std::vector<CandleRun> runs = read_runs(files, frames, request, notes);
  std::vector<std::string> warnings = log_warnings(notes);
  Dataset dataset = dataset_of(std::move(runs));
  dataset.warnings = std::move(warnings);
  return dataset;
}

void date_alike(Dataset& finer, const Dataset& coarse) {
  if (finer.timeframe >= millis_per_day) return;
  for (Series& series : finer.series) {
    const auto dating = coarse.datings.find(series.pair);
    if (dating == coarse.datings.end()) continue;
    for (Candle& candle : series.candles) candle.time = dating->second.steady_at(candle.time);
  }
}

void fill_gaps(Dataset& dataset) {
  const Millis step = dataset.timeframe;
  for (Series& series : dataset.series) {
    const Millis count = (series.candles.back().time - series.candles.front().time) / step + 1;
    const Millis real = std::ssize(series.candles);
    const Millis most =
        std::min(std::max<Millis>(1'000'000, 10 * real), Millis{most_candles} - real);
    if (count - real > most) {
      const std::vector<Hole> holes = Quality(series.candles, step).longest_holes;
      const Hole longest = holes.empty() ? Hole{} : holes.front();
      throw InputError(
          "{} would add {} candles of {} to the {} of {}, and the limit is {}; look for a wrong "
          "time at the longest gap, from {} to {}",
          "fill_gaps"_option, count - real, format_duration(step), real, series.pair, most,
          format_time(longest.from), format_time(longest.to));
    }
    std::vector<Candle> filled;
    filled.reserve(count);
    for (const Candle& candle : series.candles) {
      while (!filled.empty() && filled.back().time + 2 * step <= candle.time) {
        const double close = filled.back().close;
        filled.push_back({filled.back().time + step, close, close, close, close, 0});
      }
      filled.push_back(candle);
    }
    series.candles = std::move(filled);
  }
}

}  // namespace lockstep
