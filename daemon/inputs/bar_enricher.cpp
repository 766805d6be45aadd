#include "daemon/inputs/bar_enricher.hpp"

#include <algorithm>
#include <utility>

namespace lockstep {
namespace {

/// Gives the screen as it would stand after every journalled candle that opens before `until`.
Screen screen_at(JournalReader& journal, const Settings& settings, Millis until) {
  Screen screen(settings.pair_list, settings.terms, settings.pairs, settings.timeframe);
  if (!screen.is_needed()) return screen;
  for (std::size_t pair = 0; pair < settings.pairs.size(); ++pair) {
    if (const auto first = journal.first_candle(settings.pairs[pair])) {
      screen.note_first_candle(pair, *first);
    }
  }
  screen.follow(journal.market(settings, until - screen.reach(), until));
  return screen;
}

}  // namespace

BarEnricher::BarEnricher(JournalReader& journal, const Settings& settings, ColumnFiles columns)
    : traded_(settings.pairs.size()),
      timeframe_(settings.timeframe),
      forming_(journal.next_candle().value_or(0)),
      screen_(screen_at(journal, settings, forming_)),
      columns_(std::move(columns)),
      conversion_(settings.pairs, settings.currency) {
  const StrategyModule& strategy = *settings.strategy.module;
  const std::vector<std::string> fed = feed_pairs(settings.pairs, strategy, settings.currency);
  for (const std::string& pair :
       watched_pairs(strategy.other_pairs, settings.pairs, settings.currency)) {
    places_of_others_.push_back(std::ranges::find(fed, pair) - fed.begin());
    const Series latest = journal.series(pair, forming_, forming_);
    others_.push_back(latest.candles.empty() ? no_candle_yet : latest.candles.back());
  }
  follow_rates();
  if (!settings.terms.trades_perpetuals()) return;
  for (const std::string& pair : settings.pairs)
    contracts_.push_back(contract_follower_at(journal, pair, timeframe_, forming_));
}

/// Leaves the bar only the settlements that are new, which are those that get journalled.
void BarEnricher::add_cells(Bar& bar) {
  bar.contracts.resize(contracts_.size());
  for (std::size_t pair = 0; pair < contracts_.size(); ++pair) {
    ContractBar& contract = bar.contracts[pair];
    for (const FundingRate& settled : std::exchange(contract.funding, {})) {
      if (contracts_[pair].add(settled)) contract.funding.push_back(settled);
    }
    for (const Candle& mark : contract.skipped_marks) contracts_[pair].add_gap_mark(mark);
    bar.cells.push_back(contracts_[pair].next(
        bar.candles[pair].value_or(Candle{bar.time, undefined}), contract.mark));
  }
}

void BarEnricher::follow_rates() {
  const auto sources = std::span(others_).last(conversion_.sources().size());
  for (std::size_t source = 0; source < sources.size(); ++source)
    conversion_.observe(source, sources[source].close);
}

Bar BarEnricher::enrich(Bar bar) {
  for (std::size_t other = 0; other < others_.size(); ++other) {
    others_[other] = bar.candles.at(places_of_others_[other]).value_or(others_[other]);
  }
  follow_rates();
  bar.candles.resize(traded_);
  forming_ = bar.time + timeframe_;
  bar.others = others_;
  add_cells(bar);
  bar.columns = columns_.values_before(bar.time + timeframe_);
  if (screen_.is_needed()) {
    std::vector<Candle> row;
    row.reserve(traded_);
    for (const auto& candle : bar.candles)
      row.push_back(candle.value_or(Candle{bar.time, undefined}));
    bar.eligibility = screen_.next(row);
  }
  return bar;
}

void BarEnricher::screen_by(JournalReader& journal, const Settings& settings) {
  screen_ = screen_at(journal, settings, forming_);
}

std::vector<int> BarEnricher::turns() {
  std::vector<int> pairs;
  for (const PairEligibility& eligibility : screen_.before(forming_))
    pairs.push_back(eligibility.pair_at_this_turn);
  return pairs;
}

Market enriched_market(JournalReader& journal, const Settings& settings, Millis from, Millis to) {
  const StrategyModule& strategy = *settings.strategy.module;
  Market market = journal.market(settings, from, to);
  std::vector<Series> others;
  for (const char* pair : strategy.other_pairs) others.push_back(journal.series(pair, from, to));
  Conversion conversion(settings.pairs, settings.currency);
  std::vector<Series> sources;
  for (const std::string& pair : conversion.sources())
    sources.push_back(journal.series(pair, from, to));
  market.extras = {.others = align_others(market, others),
                   .columns = align_columns(market, strategy.columns,
                                            journal.columns(from, to, journal.sees_late_values())),
                   .eligibility = screen_at(journal, settings, from).follow(market),
                   .rates = conversion.follow(market, sources),
                   .is_live = true};
  attach_journalled_contracts(market, journal, settings, from);
  return market;
}

}  // namespace lockstep
