#include "support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace lockstep::test {
namespace {

std::vector<double> averages(const std::vector<Candle>& candles, std::size_t period) {
  std::vector<double> values(candles.size(), NAN);
  const auto length = static_cast<double>(period);
  double sum = 0;
  for (std::size_t index = 0; index < candles.size(); ++index) {
    sum += candles[index].close;
    if (index + 1 == period) values[index] = sum / length;
    if (index >= period) {
      values[index] =
          values[index - 1] + (candles[index].close - values[index - 1]) * (2 / (length + 1));
    }
  }
  return values;
}

double floor_to(double value, const Step& step) {
  return step.size() == 0 ? value : std::floor(value / step.size() + 1e-6) * step.size();
}

/// Rounds down to a tick without floor_to()'s last-digit noise, which could decide whether a level
/// is touched.
double price_down(double value, const Step& tick) {
  return tick.size() == 0 ? value : std::round(floor_to(value, tick) * 1e6) / 1e6;
}

struct Pair {
  const Series* series;
  std::vector<double> fast, slow;
  std::size_t next = 0;
  bool wants_entry = false, wants_exit = false, open = false;
  Trade trade;
  double stop = 0, target = 0, close = 0;

  const Candle& candle() const { return series->candles[next]; }
};

struct Simulation {
  const Scenario* scenario;
  double cash;
  std::vector<Pair> pairs;
  Expected result;

  double at_market(const Pair& pair, double price) const {
    return price_down(price * (1 - scenario->terms.slippage), pair.series->instrument.tick);
  }

  void sell(Pair& pair, Millis time, double price, ExitReason reason) {
    const AccountSettings& terms = scenario->terms;
    Trade& trade = pair.trade;
    const bool has_rested = reason == ExitReason::target && pair.candle().open < pair.target;
    const double fee = trade.quantity * price * (has_rested ? terms.maker_fee : terms.taker_fee);
    cash += trade.quantity * price - fee;
    trade.exit_time = time;
    trade.exit_price = price;
    trade.fees += fee;
    trade.profit = trade.quantity * (price - trade.entry_price) - trade.fees;
    trade.reason = reason;
    result.trades.push_back(trade);
    pair.open = false;
  }

  void exit_at_open(Pair& pair) {
    const Candle& candle = pair.candle();
    const double price = at_market(pair, candle.open);
    if (pair.wants_exit) {
      sell(pair, candle.time, price, ExitReason::signal);
    } else if (candle.open <= pair.stop) {
      sell(pair, candle.time, price, ExitReason::stop);
    } else if (candle.open > pair.target) {
      sell(pair, candle.time, std::max(pair.target, price), ExitReason::target);
    }
  }

  void enter(Pair& pair) {
    const AccountSettings& terms = scenario->terms;
    const Instrument& rules = pair.series->instrument;
    auto free = std::ssize(pairs);
    if (terms.max_open > 0) free = std::min<std::ptrdiff_t>(free, terms.max_open);
    free -= std::ranges::count_if(pairs, &Pair::open);
    if (free == 0 || terms.stake > cash) return;

    const double stake = terms.stake > 0 ? terms.stake : cash / static_cast<double>(free);
    const double price = -price_down(-pair.candle().open * (1 + terms.slippage), rules.tick);
    const double quantity = floor_to(stake / (price * (1 + terms.taker_fee)), rules.lot);
    if (quantity * price < rules.min_value) return;

    pair.open = true;
    pair.trade = {.pair = static_cast<int>(&pair - pairs.data()),
                  .entry_time = pair.candle().time,
                  .entry_price = price,
                  .quantity = quantity,
                  .fees = quantity * price * terms.taker_fee};
    cash -= quantity * price + pair.trade.fees;
    const double stop = scenario->strategy.params[2];
    const double target = scenario->strategy.params[3];
    pair.stop = stop > 0 ? price_down(price * (1 - stop), rules.tick) : 0;
    pair.target = target > 0 ? price_down(price * (1 + target), rules.tick) : HUGE_VAL;
  }

  void exit_inside(Pair& pair) {
    const Candle& candle = pair.candle();
    if (candle.low <= pair.stop) {
      sell(pair, candle.time, at_market(pair, std::min(pair.stop, candle.open)), ExitReason::stop);
    } else if (candle.high > pair.target) {
      sell(pair, candle.time, pair.target, ExitReason::target);
    }
  }

  static void decide(Pair& pair) {
    pair.close = pair.candle().close;
    const std::size_t now = pair.next++;
    if (now == 0) return;
    const auto& fast = pair.fast;
    const auto& slow = pair.slow;
    pair.wants_entry = !pair.open && fast[now] > slow[now] && fast[now - 1] <= slow[now - 1];
    pair.wants_exit = pair.open && fast[now] < slow[now] && fast[now - 1] >= slow[now - 1];
  }

  void play(const std::vector<Pair*>& present) {
    for (Pair* pair : present) {
      if (pair->open) exit_at_open(*pair);
    }
    for (Pair* pair : present) {
      if (pair->wants_entry) enter(*pair);
    }
    for (Pair* pair : present) {
      if (pair->open) exit_inside(*pair);
      decide(*pair);
    }
  }
};

}  // namespace

Expected reference_backtest(const Scenario& scenario) {
  Simulation simulation{&scenario, scenario.terms.cash};
  for (const Series& series : scenario.series) {
    const auto& params = scenario.strategy.params;
    simulation.pairs.push_back({&series,
                                averages(series.candles, static_cast<std::size_t>(params[0])),
                                averages(series.candles, static_cast<std::size_t>(params[1]))});
  }
  std::map<Millis, std::vector<Pair*>> times;
  for (Pair& pair : simulation.pairs) {
    for (const Candle& candle : pair.series->candles) times[candle.time].push_back(&pair);
  }

  double peak = simulation.cash;
  Expected& result = simulation.result;
  for (const auto& [time, present] : times) {
    simulation.play(present);
    double held = 0;
    for (Pair& pair : simulation.pairs) {
      if (pair.open && time == times.rbegin()->first) {
        simulation.sell(pair, pair.series->candles.back().time,
                        simulation.at_market(pair, pair.close), ExitReason::end_of_data);
      }
      if (pair.open) held += pair.trade.quantity * pair.close;
    }
    result.final_equity = simulation.cash + held;
    peak = std::max(peak, result.final_equity);
    result.max_drawdown = std::max(result.max_drawdown, 1 - result.final_equity / peak);
  }
  return result;
}

}  // namespace lockstep::test
