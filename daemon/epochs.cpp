#include "daemon/epochs.hpp"

#include <algorithm>

#include "backtest/adapt/warming.hpp"
#include "base/json.hpp"
#include "exchange/pair.hpp"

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

/// A promotion holds until the configured parameters change, and weights while feedback is on.
void carry_adaptation(const Settings& before, const Policy& policy, Settings& settings) {
  for (const auto& [pair, weight] : before.pair_list.weights) {
    if (policy.feedback.window > 0 && std::ranges::count(settings.pairs, pair) > 0) {
      settings.pair_list.weights.try_emplace(pair, weight);
    }
  }
  const StrategyModule* const earlier = before.strategy.module;
  if (earlier != nullptr && earlier->name != settings.strategy.module->name) return;
  if (before.promoted.empty() || before.configured != named_params(settings.strategy)) return;
  blaming("the promoted parameters no longer fit; change strategy.params to replace them", [&] {
    for (const auto& [name, value] : before.promoted) settings.strategy.set(name, value);
  });
  settings.configured = before.configured;
  settings.promoted = before.promoted;
}

/// New code alone does not count, since every upgrade brings that.
bool is_another_strategy(const Settings& before, const Settings& settings) {
  return before.strategy.module != nullptr &&
         (before.strategy.module->name != settings.strategy.module->name ||
          named_params(before.strategy) != named_params(settings.strategy));
}

}  // namespace

Config with_held_pairs(Config config) {
  auto journal = JournalReader::open_if_present(config.state);
  if (!journal) return config;
  for (const std::string& pair : journal->busy_pairs()) {
    if (std::ranges::count(config.pairs, pair) > 0) continue;
    config.pairs.push_back(pair);
    config.leaving.push_back(pair);
    config.pair_list.weights[pair] = 0;
    config.venue.pairs = feed_pairs(config.pairs, *config.strategy.module, config.currency);
  }
  return config;
}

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
    demand_same("the currency", before.account_currency(),
                currency_of_account(pairs, config.currency));
    const auto kind = [](const Terms& terms) {
      return std::string_view(terms.on_margin() ? "margin" : "cash");
    };
    demand_same("an account on", kind(before.terms), kind(config.terms));
  });
}

Settings settings_for(const Config& config, JournalReader& journal, const VenueRules& rules,
                      const MarketClock& clock) {
  const bool is_live = config.mode == Mode::live;
  if (is_live && clock.speed == 0 && !config.venue.trades_in_steps) {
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
                    .mode = config.mode,
                    .currency = config.currency};
  if (clock.replay || is_live)
    settings.market += " " + (clock.replay ? "replay" : config.venue.host);

  const auto latest = journal.latest_epoch();
  const Settings before = latest ? latest->settings : Settings();
  for (std::size_t pair = 0; pair < rules.pairs.size(); ++pair) {
    const std::string& name = config.venue.pairs[pair];
    Instrument& instrument = settings.instruments.emplace_back(rules.pairs[pair].instrument);
    const double most = rules.pairs[pair].max_leverage;
    if (pair < config.pairs.size() && most > 0 && config.terms.leverage > most) {
      throw InputError("the venue gives {} a leverage of {:g} at most; lower account.leverage",
                       name, most);
    }
    if (rules.pairs[pair].closed_as != Listing::unlisted) continue;
    if (const auto known = std::ranges::find(before.pairs, name); known != before.pairs.end()) {
      instrument = before.instruments[known - before.pairs.begin()];
    } else if (!journal.first_candle(name)) {
      throw InputError("{} has no pair {}; correct it in market.pairs",
                       config.venue.rest.address.text(), name);
    }
  }
  settings.instruments.resize(settings.pairs.size());
  carry_adaptation(before, config.policy, settings);
  return settings;
}

Settings retuned(const Settings& before, const Config& config) {
  Settings settings = before;
  settings.strategy = config.strategy;
  settings.pair_list = config.pair_list;
  settings.configured.clear();
  settings.promoted.clear();
  carry_adaptation(before, config.policy, settings);
  return settings;
}

std::optional<Epoch> plan_epoch(JournalReader& journal, const Settings& settings, Millis present,
                                std::size_t warmup_candles, bool has_hours) {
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
  Millis candles =
      std::max(static_cast<Millis>(std::max(warmup_candles, settings.strategy.warmup(timeframe))),
               (screen.warmup() + timeframe - 1) / timeframe);
  // Weekends, breaks and holidays have no candles.
  if (has_hours)
    candles += candles / 2 + 5 * millis_per_day / std::max(timeframe, millis_per_minute);
  return Epoch{.id = latest ? latest->id + 1 : 1,
               .start = start,
               .warmup = std::min(start / timeframe, candles) * timeframe,
               .settings = settings,
               .is_promotion = latest && is_another_strategy(latest->settings, settings)};
}

Millis lead_of(const Epoch& epoch) {
  const Settings& settings = epoch.settings;
  const Screen screen(settings.pair_list, settings.terms, settings.pairs, settings.timeframe);
  // The week is for the last price before a weekend or a holiday.
  return std::max(epoch.warmup, takeover_warmup(settings.strategy, settings.timeframe)) +
         screen.reach() + millis_per_week;
}

Market warmup_market(JournalReader& journal, const Epoch& epoch, Millis until) {
  return briefed_market(journal, epoch.settings, until - epoch.warmup, until);
}

Takeover journal_epoch(Journal& journal, JournalReader& reader, const Epoch& epoch) {
  const Settings& settings = epoch.settings;
  const std::vector<PairState> pairs = reader.engine_state(settings).pairs;
  std::vector<Holdings<double>> held(pairs.size());
  std::ranges::transform(pairs, held.begin(), [](const PairState& pair) { return pair.held({}); });
  Warmed warmed =
      warm_up(warmup_market(reader, epoch, epoch.start), settings.strategy, settings.terms, held);
  Takeover takeover{std::move(warmed.states)};
  for (int pair = 0; epoch.is_promotion && pair < std::ssize(pairs); ++pair) {
    Plan plan = pairs[pair].plan;
    hand_over(plan, held[pair], warmed.stances[pair]);
    if (plan != pairs[pair].plan) takeover.plans.push_back({pair, plan});
  }
  journal.begin_epoch(epoch, takeover.strategies, held, takeover.plans);
  return takeover;
}

Takeover begin_epoch(Journal& journal, JournalReader& reader, const Epoch& epoch,
                     ColumnFiles& columns) {
  keep_module(*epoch.settings.strategy.module, reader.folder());
  journal.keep_columns(epoch.settings, epoch.start - epoch.warmup, epoch.start,
                       [&](Millis close) { return columns.values_before(close); });
  return journal_epoch(journal, reader, epoch);
}

}  // namespace lockstep
