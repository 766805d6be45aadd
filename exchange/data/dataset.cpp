#include "exchange/data/dataset.hpp"

#include "base/error.hpp"
#include "base/time.hpp"
#include "exchange/pair.hpp"

namespace lockstep {

void check_same_grid(const Series& one, const Series& other, Millis timeframe) {
  auto theirs = other.candles.begin();
  for (const Candle& ours : one.candles) {
    while (theirs != other.candles.end() && theirs->time < ours.time) ++theirs;
    if (theirs == other.candles.end()) return;
    // Summer time makes some days an hour short, which is no overlap.
    const Millis slack = timeframe >= millis_per_day ? millis_per_hour : 0;
    if (theirs->time == ours.time || theirs->time >= ours.time + timeframe - slack) continue;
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
      throw InputError(
          "{} has {} candles and {} has {}; give files of one timeframe, or --timeframe",
          runs.front().origin, format_duration(dataset.timeframe), run.origin,
          format_duration(run.timeframe));
    }
    pairs.push_back(run.pair);
    blaming(run.origin, [&] { check_pairs(pairs); });
    Series series{run.pair, std::move(run.candles)};
    if (!dataset.series.empty()) check_same_grid(dataset.series.front(), series, dataset.timeframe);
    dataset.series.push_back(std::move(series));
  }
  return dataset;
}

Dataset load_dataset(std::span<const std::filesystem::path> files, const DataRequest& request) {
  std::vector<Note> notes;
  std::vector<CandleRun> runs = read_runs(files, request, notes);
  log_warnings(notes);
  return dataset_of(std::move(runs));
}

void fill_gaps(Dataset& dataset) {
  const Millis step = dataset.timeframe;
  for (Series& series : dataset.series) {
    const Millis count = (series.candles.back().time - series.candles.front().time) / step + 1;
    if (std::cmp_greater(count, most_candles)) {
      throw InputError("filling the gaps of {} would make {} candles of {}; look for a wrong time",
                       series.pair, count, format_duration(step));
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
