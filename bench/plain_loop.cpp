#include "plain_loop.hpp"

#include <algorithm>

#include "kernels/loop/equity_stats.hpp"
#include "strategy/indicators/ema.hpp"

namespace lockstep::bench {

Summary plain_loop(std::span<const Candle> candles, std::span<const double> params,
                   const AccountSettings& terms) {
  const auto warmup = static_cast<std::size_t>(params[1]);
  Ema<double> warm_fast(params[0]);
  Ema<double> warm_slow(params[1]);
  double fast = 0;
  double slow = 0;
  for (const Candle& candle : candles.first(warmup)) {
    fast = warm_fast(candle.close);
    slow = warm_slow(candle.close);
  }

  const double fast_weight = 2 / (params[0] + 1);
  const double slow_weight = 2 / (params[1] + 1);
  const double after_fee = 1 - terms.taker_fee;
  const double after_slippage = 1 - terms.slippage;
  double cash = terms.cash;
  double quantity = 0;
  double stop = 0;
  double target = 0;
  double trades = 0;
  bool signalled = false;
  EquityStats<double> stats(cash);
  Millis day_end = end_of_day(candles[warmup].time);
  const auto sell = [&](double price) {
    cash = quantity * price * after_fee;
    quantity = 0;
  };

  for (const Candle& candle : candles.subspan(warmup)) {
    if (candle.time >= day_end) [[unlikely]] {
      stats.end_day();
      day_end = end_of_day(candle.time);
    }
    if (signalled && quantity > 0) [[unlikely]] {
      sell(candle.open * after_slippage);
    } else if (signalled) [[unlikely]] {
      const double price = candle.open * (1 + terms.slippage);
      quantity = cash / (price * (1 + terms.taker_fee));
      cash = 0;
      stop = price * (1 - params[2]);
      target = price * (1 + params[3]);
      ++trades;
    }
    if (quantity > 0 && (candle.low <= stop || candle.high > target)) [[unlikely]] {
      const bool stopped = candle.low <= stop && candle.open <= target;
      sell(stopped ? std::min(stop, candle.open) * after_slippage
                   : std::max(target, candle.open * after_slippage));
    }
    stats.record(cash + quantity * candle.close);

    const double lead = fast - slow;
    fast += (candle.close - fast) * fast_weight;
    slow += (candle.close - slow) * slow_weight;
    signalled = quantity > 0 ? fast < slow && lead >= 0 : fast > slow && lead <= 0;
  }
  if (quantity > 0) sell(candles.back().close * after_slippage);
  stats.drawdown.measure_fall();
  return {.final_equity = cash,
          .max_drawdown = stats.drawdown.deepest,
          .trades = trades,
          .daily_mean = stats.daily_mean,
          .daily_squared_deviations = stats.daily_squared_deviations,
          .daily_squared_losses = stats.daily_squared_losses};
}

}  // namespace lockstep::bench
