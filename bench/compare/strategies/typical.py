"""A strategy of the kind that people publish. typical.hpp must give the same digests."""

import lockstep as ls
from lockstep import ta


class Typical(ls.Strategy):
    """Buys an oversold close under the lower Bollinger band, and sells the recovery"""

    buy_rsi = ls.Int(35, 1, 99)
    buy_mfi = ls.Int(30, 1, 99)
    buy_adx = ls.Int(20, 1, 99)
    sell_rsi = ls.Int(60, 1, 99)
    stop = ls.Float(0.05, 0, 0.5)
    target = ls.Float(0.04, 0, 5)

    def on_candle(self, candle, position, orders):
        rsi = ta.rsi(candle.close, 14)
        mfi = ta.mfi(candle, 14)
        adx = ta.adx(candle, 14).adx
        ema = ta.ema(candle.close, 50)
        band = ta.bollinger(candle.close, 20, 2)
        stochastic = ta.fast_stochastic(candle, 14, 3)

        # Prices move in ticks, so %D can be 25 exactly. Its last bit would then decide a trade.
        has_dipped = candle.close < band.lower and stochastic.d < 24.9999
        if has_dipped and rsi < self.buy_rsi and mfi < self.buy_mfi and adx > self.buy_adx:
            orders.enter_long()
        if candle.close > ema and rsi > self.sell_rsi:
            orders.exit()
        orders.protect(self.stop, self.target)
