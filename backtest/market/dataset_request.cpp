#include "backtest/market/dataset_request.hpp"

#include <algorithm>

#include "base/option_name.hpp"
#include "base/time/time.hpp"
#include "data/generated.hpp"

namespace lockstep {

Dataset DatasetRequest::load() const {
  constexpr std::size_t generated_candles = 20'000;
  const Millis timeframe = request.wanted.timeframe.value_or(generated_timeframe);
  if (!is_given() && timeframe > millis_per_day) {
    throw InputError("the generated market has candles of at most 1d, and not {}; give {}",
                     format_duration(timeframe), "data"_option);
  }
  std::vector<Note> all_notes;
  Dataset dataset = is_given() ? dataset_of(read(all_notes))
                               : generate_market(seed, generated_candles, timeframe);
  dataset.warnings = log_warnings(all_notes);
  if (fill_gaps) lockstep::fill_gaps(dataset);

  check_range(dataset);
  for (Series& series : dataset.series) {
    std::erase_if(series.candles, [&](const Candle& candle) { return to && candle.time >= *to; });
    series.instrument = instrument;
    if (std::ranges::any_of(series.candles, [&](const Candle& candle) {
          return candle.low < instrument.tick.size();
        })) {
      throw InputError("{} {} is larger than a price of {}; give a finer one", "tick"_option,
                       instrument.tick.size(), series.pair);
    }
  }
  return dataset;
}

Dataset DatasetRequest::load_beside(std::span<const std::filesystem::path> others,
                                    std::span<const Frame> other_frames,
                                    const Dataset& traded) const {
  Dataset finer = load_dataset(others, {.rules = request.rules}, other_frames);
  date_alike(finer, traded);
  return finer;
}

void DatasetRequest::check_range(const Dataset& dataset) const {
  Millis first = end_of_time;
  Millis last = 0;
  for (const Series& series : dataset.series) {
    const auto traded =
        std::ranges::lower_bound(series.candles, from.value_or(0), {}, &Candle::time);
    if (traded != series.candles.end() && traded->time < to.value_or(end_of_time)) return;
    if (series.candles.empty()) continue;
    first = std::min(first, series.candles.front().time);
    last = std::max(last, series.candles.back().time);
  }
  throw InputError("no candle lies within {} and {}{}", "from"_option, "to"_option,
                   first > last ? ""
                                : fmt::format("; the data runs from {} to {}", format_time(first),
                                              format_time(last)));
}

}  // namespace lockstep
