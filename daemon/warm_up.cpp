#include "daemon/warm_up.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "exchange/data/candle_order.hpp"
#include "exchange/store/store.hpp"

namespace lockstep {
namespace {

std::optional<SeriesFile> open_stored(const Config& config, const std::string& pair) {
  const Store store(config.store.empty() ? Store::usual_folder() : config.store);
  if (store.folder().empty()) return std::nullopt;
  const std::string source =
      config.store_source.empty() ? config.venue.source() : config.store_source;
  const std::filesystem::path file = store.file_of(source, pair, config.venue.timeframe);
  if (std::error_code out_of_reach; exists(file, out_of_reach)) return SeriesFile(file);
  if (!config.store.empty() || !config.store_source.empty()) {
    spdlog::warn(
        "{}: there is no {}, so the venue is asked; market.store_source chooses another source",
        pair, file.string());
  }
  return std::nullopt;
}

}  // namespace

Task<std::vector<Candle>> warm_up_candles(const Config* config, Feed* feed, int pair,
                                          TimeSpan span) {
  const std::string& name = config->venue.pairs[pair];
  const Millis timeframe = config->venue.timeframe;
  std::vector<Candle> candles;
  std::vector<TimeSpan> settled;
  try {
    if (auto stored = open_stored(*config, name)) {
      candles = stored->read(span);
      // Earlier versions noted Binance's 3d candles as asked for without keeping any.
      if (!stored->index().blocks.empty()) settled = stored->index().asked;
    }
    if (std::ranges::any_of(candles, [&](const Candle& candle) {
          return (span.to - candle.time) % timeframe != 0 ||
                 feed->venue().joined_open(candle.time) != candle.time;
        })) {
      throw InputError("the store's candles of {} do not begin when the venue's do", name);
    }
  } catch (const InputError& error) {
    spdlog::warn("{}; warming up from the venue alone", error.what());
    candles.clear();
    settled.clear();
  }
  if (!candles.empty())
    spdlog::info("{}: {} candles of the warm-up come from the store", name, candles.size());
  const std::vector<TimeSpan> missing = uncovered(span, candles, timeframe, settled);
  if (missing.empty()) co_return candles;
  const std::vector<Candle> fetched =
      co_await feed->history(pair, missing.front().from, missing.back().to);
  candles.insert(candles.end(), fetched.begin(), fetched.end());
  Reading reading{name + " from the store and the venue", {.duplicates = Duplicates::last}};
  put_in_order(candles, reading);
  log_warnings(reading.notes);
  co_return candles;
}

Task<> journal_warm_up(WarmUpParts parts, PlannedEpoch planned, Millis present) {
  const std::vector<std::string>& pairs = parts.config->venue.pairs;
  for (int pair = 0; pair < std::ssize(pairs); ++pair) {
    TimeSpan span = warmup_span(*parts.reader, planned.epoch, pairs[pair]);
    // A replay that was restarted may not have reached the epoch's start again.
    span.to = std::min(span.to, present);
    const std::vector<Candle> candles =
        co_await warm_up_candles(parts.config, parts.feed, pair, span);
    parts.journal->keep_candles(pairs[pair], candles);
    if (candles.size() < planned.needed_candles) {
      spdlog::warn(
          "{}: the venue has {} of the {} candles that warm the strategy up, so its first signal "
          "will wait for the rest",
          pairs[pair], candles.size(), planned.needed_candles);
    }
  }
}

}  // namespace lockstep
