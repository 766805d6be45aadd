#include "exchange/data/dataset.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "exchange/data/candle_csv.hpp"
#include "exchange/pair.hpp"

namespace lockstep {
namespace {

std::string bare_name(const std::filesystem::path& file) {
  return (file.extension() == ".gz" ? file.stem() : file).stem().string();
}

std::optional<Millis> timeframe_in_name(const std::filesystem::path& file) {
  const std::string name = bare_name(file);
  const auto parts = split(name, '-');
  return parts.size() > 1 ? parse_duration(parts[1]) : std::nullopt;
}

Millis timeframe_of(const std::filesystem::path& file, const std::vector<Candle>& candles) {
  if (candles.size() == 1) {
    if (const auto named = timeframe_in_name(file)) return *named;
    throw InputError(
        "{}: one candle does not tell its timeframe; name the file like BTC_USDT-5m.csv",
        file.string());
  }
  std::map<Millis, std::size_t> steps;
  for (std::size_t index = 1; index < candles.size(); ++index) {
    ++steps[candles[index].time - candles[index - 1].time];
  }
  // A thin market's usual step is several candles. A day of 23 hours is summer time.
  const Millis shortest = steps.begin()->first;
  const Millis usual =
      std::ranges::max_element(steps, {}, [](const auto& step) { return step.second; })->first;
  return usual % shortest == 0 ? shortest : usual;
}

}  // namespace

std::string pair_of_file(const std::filesystem::path& file) {
  const std::string name = bare_name(file);
  const std::string_view symbol = split(name, '-').front();
  const auto assets = split(symbol, '_');
  const bool two_assets = assets.size() == 2 && !assets[0].empty() && !assets[1].empty();
  const bool has_timeframe = timeframe_in_name(file).has_value();
  if (two_assets && (has_timeframe || upper_case(symbol) == symbol)) {
    return upper_case(fmt::format("{}/{}", assets[0], assets[1]));
  }
  return has_timeframe && !symbol.empty() ? std::string(symbol) : name;
}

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

Dataset load_dataset(std::span<const std::filesystem::path> files,
                     const std::function<void(double)>& on_progress) {
  Dataset dataset;
  std::vector<std::string> pairs;
  for (const std::filesystem::path& file : files) {
    std::error_code no_size;  // A pipe has none, and a missing file is reported by the reader.
    const auto size = static_cast<double>(file_size(file, no_size));
    const auto on_bytes = [&](std::size_t bytes) {
      if (!on_progress || no_size) return;
      const double share = std::min(1.0, static_cast<double>(bytes) / size);
      on_progress((static_cast<double>(pairs.size()) + share) / static_cast<double>(files.size()));
    };
    Series series{.pair = pair_of_file(file), .candles = read_candle_csv(file, on_bytes)};
    const Millis timeframe = timeframe_of(file, series.candles);
    if (dataset.timeframe != 0 && timeframe != dataset.timeframe) {
      throw InputError("{} has {} candles and {} has {}; give files of one timeframe",
                       files.front().string(), format_duration(dataset.timeframe), file.string(),
                       format_duration(timeframe));
    }
    dataset.timeframe = timeframe;
    pairs.push_back(series.pair);
    blaming(file.string(), [&] { check_pairs(pairs); });
    if (!dataset.series.empty()) check_same_grid(dataset.series.front(), series, timeframe);
    dataset.series.push_back(std::move(series));
  }
  return dataset;
}

void fill_gaps(Dataset& dataset) {
  constexpr Millis most_candles = 100'000'000;
  const Millis step = dataset.timeframe;
  for (Series& series : dataset.series) {
    const Millis count = (series.candles.back().time - series.candles.front().time) / step + 1;
    if (count > most_candles) {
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
