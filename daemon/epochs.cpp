#include "daemon/epochs.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "exchange/pair.hpp"
#include "kernels/states.hpp"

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
  const std::vector<std::string>& pairs = config.pairs;
  blaming(config.state.string(), [&] {
    demand_same("the mode", name_of(before.mode), name_of(config.mode));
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

Settings settings_for(const Config& config, JournalReader& journal, const VenueRules& rules,
                      const MarketClock& clock) {
  const bool is_live = config.mode == Mode::live;
  if (is_live && clock.speed == 0) {
    throw InputError(
        "real orders need a running clock; give `lockstep exchange` a --speed other than max");
  }
  Settings settings{.market = config.venue.name,
                    .pairs = config.pairs,
                    .timeframe = config.venue.timeframe,
                    .strategy = config.strategy,
                    .code_id = std::string(config.strategy.module->code_id),
                    .terms = config.terms,
                    .fills = config.fills,
                    .pair_list = config.pair_list,
                    .mode = config.mode};
  if (clock.replay || is_live)
    settings.market += " " + (clock.replay ? "replay" : config.venue.host);

  const auto latest = journal.latest_epoch();
  const Settings before = latest ? latest->settings : Settings();
  for (std::size_t pair = 0; pair < rules.pairs.size(); ++pair) {
    const std::string& name = config.venue.pairs[pair];
    Instrument& instrument = settings.instruments.emplace_back(rules.pairs[pair].instrument);
    if (rules.pairs[pair].closed_as != Listing::unlisted) continue;
    if (const auto known = std::ranges::find(before.pairs, name); known != before.pairs.end()) {
      instrument = before.instruments[known - before.pairs.begin()];
    } else if (!journal.first_candle(name)) {
      throw InputError("{} has no pair {}; correct it in market.pairs",
                       config.venue.rest.address.text(), name);
    }
  }
  settings.instruments.resize(settings.pairs.size());
  return settings;
}

std::optional<Epoch> plan_epoch(JournalReader& journal, const Settings& settings, Millis present,
                                std::size_t warmup_candles) {
  const auto latest = journal.latest_epoch();
  if (latest) {
    demand_same("the market", latest->settings.market, settings.market);
    const bool still_loads = latest->settings.strategy.module != nullptr;
    if (still_loads && settings_json(latest->settings) == settings_json(settings))
      return std::nullopt;
  }
  const Millis start = journal.next_candle().value_or(present);
  const Millis timeframe = settings.timeframe;
  const Screen screen(settings.pair_list, settings.terms, settings.pairs, timeframe);
  const Millis candles =
      std::max(static_cast<Millis>(std::max(warmup_candles, settings.strategy.warmup(timeframe))),
               (screen.warmup() + timeframe - 1) / timeframe);
  return Epoch{.id = latest ? latest->id + 1 : 1,
               .start = start,
               .warmup = std::min(start / timeframe, candles) * timeframe,
               .settings = settings};
}

std::vector<std::byte> warm_strategies(JournalReader& journal, const Epoch& epoch, Millis until,
                                       std::span<const Holdings<double>> held) {
  const Settings& settings = epoch.settings;
  const StrategyModule& strategy = *settings.strategy.module;
  const std::size_t pairs = settings.pairs.size();
  const Market market = briefed_market(journal, settings, until - epoch.warmup, until);
  StrategyStates states(strategy, settings.strategy.params, settings.timeframe, pairs);
  for (std::size_t row = 0; row < market.rows(); ++row) {
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const Candle& candle = market.row(row)[pair];
      if (!exists(candle)) continue;
      const Context context(
          candle, settings.timeframe,
          market.extras.others.data() + row * strategy.other_pairs.size(),
          market.extras.columns.data() + (row * pairs + pair) * strategy.columns.size());
      const bool was_open = static_cast<double>(candle.time) >= held[pair].entry_time;
      states.decide(pair, context, was_open ? held[pair] : Holdings<double>{}, settings.terms);
    }
  }
  return states.save();
}

void begin_epoch(Journal& journal, JournalReader& reader, const Epoch& epoch,
                 ColumnFiles& columns) {
  const Settings& settings = epoch.settings;
  keep_module(*settings.strategy.module, reader.folder());
  journal.keep_columns(settings, epoch.start - epoch.warmup, epoch.start,
                       [&](Millis close) { return columns.values_before(close); });
  std::vector<Holdings<double>> held;
  for (const PairState& pair : reader.engine_state(settings).pairs) held.push_back(pair.held({}));
  journal.begin_epoch(epoch, warm_strategies(reader, epoch, epoch.start, held));
}

}  // namespace lockstep
