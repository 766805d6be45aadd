#include "daemon/evaluation/shadow.hpp"

#include <algorithm>

#include "backtest/adapt/warming.hpp"
#include "backtest/names.hpp"
#include "daemon/epochs.hpp"

namespace lockstep {

Shadow::Stretch Shadow::advance(JournalReader& journal, std::span<const Epoch> epochs, Millis end,
                                Calibrator& costs, const std::stop_token& stop) {
  Stretch stretch;
  follow(
      epochs, end, stop, [&](const Epoch& current) { adopt(journal, current); },
      [&](const Epoch& current, Millis from, Millis to) {
        trade(briefed_market(journal, current.settings, from, to), current.settings, costs,
              stretch);
      });
  return stretch;
}

void Shadow::trade(Market market, const Settings& settings, Calibrator& costs, Stretch& stretch) {
  const StrategyModule& strategy = *settings.strategy.module;
  std::vector<double> equity;
  for (std::size_t first = 0, end = 0; first < market.rows(); first = end) {
    end = market.row_from(costs.next_change(market.time(first)));
    Job job = market.job(costs.terms_at(settings.terms, market.time(first)), first, end);
    job.first_row = first;
    std::vector<Outlook>& outlooks = market.extras.outlooks;
    for (std::size_t cell = first * pairs.size();
         cell < std::min(end * pairs.size(), outlooks.size()); ++cell) {
      outlooks[cell].spread = spread_under(job.terms, outlooks[cell]);
    }
    for (const Trade& trade : resume(strategy, job, settings.strategy.params, progress, &equity)) {
      stretch.closed.push_back({pairs[trade.pair], trade, 0, tag_name(strategy, trade.entry_tag),
                                tag_name(strategy, trade.exit_tag)});
    }
  }
  for (std::size_t row = 0; row < market.rows(); ++row) {
    stretch.equity.push_back({market.time(row), equity[row]});
  }
}

/// Warms the strategies as the daemon did, and carries the positions over.
void Shadow::adopt(JournalReader& journal, const Epoch& current) {
  const Settings& settings = current.settings;
  if (epoch == 0) progress.cash = progress.equity = settings.terms.cash;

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
  progress.books = std::move(books);
  take_over(progress, warmup_market(journal, current, next), settings.strategy, settings.terms,
            current.is_promotion && epoch != current.id);
  pairs = settings.pairs;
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
