#include "daemon/evaluation/shadow.hpp"

#include <algorithm>

#include "backtest/names.hpp"
#include "daemon/epochs.hpp"

namespace lockstep {

std::vector<NamedTrade> Shadow::advance(JournalReader& journal, std::span<const Epoch> epochs,
                                        Millis end, const std::stop_token& stop) {
  constexpr std::size_t candles_at_once = 200'000;
  std::vector<NamedTrade> closed;
  for (std::size_t index = 0; index < epochs.size(); ++index) {
    Epoch current = epochs[index];
    // An upgrade has made that module stale. What replaced it is the nearest thing.
    if (current.settings.strategy.module == nullptr) {
      current.settings.strategy = epochs.back().settings.strategy;
    }
    const Settings& settings = current.settings;
    const StrategyModule& strategy = *settings.strategy.module;
    if (current.id != epoch || code_id != strategy.code_id) adopt(journal, current);

    const Millis epoch_end = index + 1 < epochs.size() ? epochs[index + 1].start : end;
    const Millis slice = settings.timeframe * static_cast<Millis>(candles_at_once / pairs.size());
    while (next < epoch_end) {
      if (stop.stop_requested()) throw Cancelled();
      const Millis until = std::min(epoch_end, next + slice);
      const Market market = briefed_market(journal, settings, next, until);
      const Job job = market.job(settings.terms, 0, market.rows());
      for (const Trade& trade : resume(strategy, job, settings.strategy.params, progress)) {
        closed.push_back({pairs[trade.pair], trade, 0, tag_name(strategy, trade.entry_tag),
                          tag_name(strategy, trade.exit_tag)});
      }
      next = until;
    }
  }
  return closed;
}

/// Warms the strategies as the daemon did, and carries the positions over.
void Shadow::adopt(JournalReader& journal, const Epoch& current) {
  const Settings& settings = current.settings;
  if (epoch == 0) progress.cash = progress.equity = settings.terms.cash;
  if (epoch != current.id) next = current.start;

  std::vector<Book> books(settings.pairs.size());
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const Book& book = progress.books[pair];
    const auto kept = std::ranges::find(settings.pairs, pairs[pair]);
    if (kept != settings.pairs.end()) {
      books[kept - settings.pairs.begin()] = book;
    } else if (book.trip.is_open()) {
      // No more of this pair's candles will come, so the position is undone and makes no trade.
      progress.cash -= book.trip.trade.profit;
    }
  }
  std::vector<Holdings<double>> held(books.size());
  std::ranges::transform(books, held.begin(), [](const Book& book) { return book.trip.held; });
  progress.books = std::move(books);
  progress.states = warm_strategies(journal, current, next, held);
  pairs = settings.pairs;
  epoch = current.id;
  code_id = settings.strategy.module->code_id;
}

std::set<Signal> Shadow::open_signals() const {
  std::set<Signal> signals;
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const Book& book = progress.books[pair];
    const Entry& entry = book.plan.entry;
    if (book.trip.is_open()) signals.emplace(pairs[pair], book.trip.trade.signal_time);
    if (entry.side != 0 && !entry.adds) signals.emplace(pairs[pair], entry.signal_time);
  }
  return signals;
}

}  // namespace lockstep
