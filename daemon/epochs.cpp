#include "daemon/epochs.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "exchange/pair.hpp"
#include "kernels/run.hpp"

namespace lockstep {
namespace {

template <class Value>
void demand_same(std::string_view key, const Value& journalled, const Value& configured) {
  if (journalled == configured) return;
  throw InputError(
      "the state folder was started with {} {}, not {}; put that back, or choose a new state "
      "folder",
      key, journalled, configured);
}

}  // namespace

void check_continuity(JournalReader& journal, const Config& config) {
  const auto latest = journal.latest_epoch();
  if (!latest) return;
  const Settings& before = latest->settings;
  const std::vector<std::string>& pairs = config.venue.pairs;
  blaming(config.state.string(), [&] {
    demand_same("the timeframe", format_duration(before.timeframe),
                format_duration(config.venue.timeframe));
    demand_same("cash", before.terms.cash, config.terms.cash);
    demand_same("the quote currency", quote_asset(before.pairs.front()),
                quote_asset(pairs.front()));
    for (const std::string& pair : journal.busy_pairs()) {
      if (std::ranges::count(pairs, pair) == 0) {
        throw InputError(
            "{} has an open position; keep it among the pairs until that has closed, or choose a "
            "new state folder",
            pair);
      }
    }
  });
}

std::optional<Epoch> plan_epoch(JournalReader& journal, const Settings& settings, Millis present,
                                std::size_t warmup_candles) {
  const auto latest = journal.latest_epoch();
  if (latest) {
    demand_same("the market", latest->settings.market, settings.market);
    if (settings_json(latest->settings) == settings_json(settings)) return std::nullopt;
  }
  const Millis start = journal.next_candle().value_or(present);
  const auto candles = static_cast<Millis>(std::max(warmup_candles, settings.strategy.warmup()));
  return Epoch{.id = latest ? latest->id + 1 : 1,
               .start = start,
               .warmup = std::min(start, candles * settings.timeframe),
               .settings = settings};
}

std::vector<std::byte> warm_strategies(JournalReader& journal, const Epoch& epoch, Millis until) {
  const Settings& settings = epoch.settings;
  const StrategyChoice& strategy = settings.strategy;
  const std::size_t pairs = settings.pairs.size();
  const Market market = journal.market(settings, until - epoch.warmup, until);
  Progress progress{.cash = settings.terms.cash,
                    .books = std::vector<Book<double>>(pairs),
                    .states = fresh_states(*strategy.module, strategy.params, pairs)};
  resume(*strategy.module, market.job(settings.terms, market.rows(), market.rows()), progress);
  return std::move(progress.states);
}

}  // namespace lockstep
