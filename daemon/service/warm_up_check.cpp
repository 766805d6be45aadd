#include "daemon/service/warm_up_check.hpp"

#include <algorithm>

#include "daemon/workers/takeover.hpp"
#include "daemon/workers/warm_up_tasks.hpp"

namespace lockstep {

std::string estimate_warm_up(const Config& config) {
  const Millis timeframe = config.venue.timeframe;
  try {
    const std::size_t declared = measure_in_worker(config.strategy, timeframe).candles;
    const auto least =
        static_cast<Millis>(std::max({config.warmup_candles, declared, std::size_t{1}}));
    WarmUpSearch search(
        {least * timeframe, longest_warmup(config.warmup_limit, config.pairs.size(), timeframe)});
    while (search.outcome() == WarmUpSearch::Outcome::searching)
      search.take(try_generated_warm_up(config, search.length() / timeframe));
    const Millis candles = search.length() / timeframe;
    if (search.outcome() != WarmUpSearch::Outcome::enough) {
      return fmt::format(
          "all the history that there is, up to the {} candles a pair of market.warmup_limit; on "
          "generated candles the strategy needs more than that",
          candles);
    }
    return fmt::format("about {} candles a pair, going by generated ones", candles);
  } catch (const StrategyFault& fault) {
    return fmt::format("unknown, because on generated candles {}", fault.what());
  }
}

std::string journalled_shortfall(const Config& config) {
  auto journal = JournalReader::open_if_present(config.state);
  const std::optional<Epoch> epoch = journal ? journal->latest_epoch() : std::nullopt;
  return epoch ? epoch->shortfall : "";
}

}  // namespace lockstep
