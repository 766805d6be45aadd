#include "backtest/adapt/adaptive_walk.hpp"

#include <algorithm>

#include "backtest/adapt/warming.hpp"
#include "backtest/market/inputs.hpp"
#include "backtest/market/screen.hpp"

namespace lockstep {

AdaptiveWalk::AdaptiveWalk(const BacktestContext& context, const PairListRules& pair_list,
                           const Policy& policy, const RowRange& rows,
                           const std::function<void(double)>& progress)
    : context_(context),
      policy_(policy),
      market_(*context.market),
      history_{market_.time(0), market_.timeframe(),
               [&all = *context.market](Millis from, Millis to) {
                 Market part = rows_of(all, all.row_from(from), all.row_from(to));
                 part.extras.is_live = true;
                 return part;
               }},
      regime_{context.strategy, pair_list},
      progress_{context.terms.cash, context.terms.cash,
                std::vector<PositionSlot>(market_.pairs().size())},
      traded_(rows.first),
      latest_round_(policy.round_at(market_.time(rows.first) - 1)) {
  const Millis start = market_.time(rows.first);
  take_over(start, start - market_.time(0), false);
  for (std::size_t row = rows.first; row < rows.end; ++row) {
    const std::size_t held_before = rounds.size();
    reach(market_.time(row), row);
    reach(market_.time(row) + market_.timeframe(), row + 1);
    if (progress && rounds.size() > held_before) {
      progress(static_cast<double>(row - rows.first) / static_cast<double>(rows.size()));
    }
  }
  trade_until(rows.end);
}

void AdaptiveWalk::reach(Millis now, std::size_t next_row) {
  take_over_if_due(now, next_row);
  const Millis time = policy_.round_at(now);
  if (time <= latest_round_) return;
  latest_round_ = time;
  if (!policy_.can_search(time, history_.first) && !policy_.can_weigh(time, history_.first)) return;
  rounds.emplace_back(policy_, context_, regime_.strategy, history_, time);
  has_pending_round_ = true;
  take_over_if_due(now, next_row);
}

void AdaptiveWalk::take_over_if_due(Millis now, std::size_t next_row) {
  if (!has_pending_round_ || now < rounds.back().time + policy_.lag) return;
  has_pending_round_ = false;
  const Round& round = rounds.back();
  if (!round.won && round.weights == regime_.pair_list.weights) return;

  trade_until(next_row);
  const Millis timeframe = market_.timeframe();
  const Millis start = std::max(market_.time(next_row - 1) + timeframe, round.time + policy_.lag);
  regime_.pair_list.weights = round.weights;
  market_.extras.eligibility =
      Screen(regime_.pair_list, context_.terms, market_.pairs(), timeframe).follow(market_);
  if (!round.won) return;
  regime_.strategy.params = round.challenger.trial.params;
  promotions.push_back(start);
  take_over(start, find_warmup(regime_.strategy, context_.terms, history_, start), true);
}

void AdaptiveWalk::take_over(Millis start, Millis warmup, bool is_promotion) {
  const Successor successor{regime_.strategy, context_.terms, start, warmup, is_promotion};
  Millis first = start;
  for (const PositionHistory& history : progress_.histories)
    first = std::min(first, successor.first_candle(history));
  const Market past = history_.between(first, start);
  std::vector<SavedState> states;
  for (std::size_t pair = 0; pair < progress_.books.size(); ++pair) {
    PositionSlot& slot = progress_.books[pair];
    states.push_back(successor.take_over(pair_alone(past, pair), progress_.histories[pair],
                                         slot.trip.held, slot.plan));
  }
  progress_.states = join_states(regime_.strategy, market_.timeframe(), states);
}

void AdaptiveWalk::trade_until(std::size_t row) {
  if (row == traded_) return;
  Job job = market_.job(context_.terms, traded_, row);
  job.first_row = traded_;
  std::ranges::copy(
      resume(*regime_.strategy.module, job, regime_.strategy.params, progress_, &equity),
      std::back_inserter(trades));
  traded_ = row;
}

}  // namespace lockstep
