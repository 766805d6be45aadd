"""Strategies whose work is divided between on_candle() and shared series in different ways."""

import lockstep as ls
from lockstep import ta


class Thresholds(ls.Strategy):
    low = ls.Float(45, 0, 100)
    high = ls.Float(55, 0, 100)

    def on_candle(self, candle, position, orders):
        rsi = ta.rsi(candle.close, 14)
        is_cheap = candle.close < ta.sma(candle.close, 20)
        if is_cheap and rsi < self.low and candle.volume > 300 and rsi > self.low - 20:
            orders.enter_long()
        if rsi > self.high:
            orders.exit()


class Periods(ls.Strategy):
    fast = ls.Int(5, 2, 100)
    slow = ls.Int(20, 2, 100)
    margin = ls.Float(1, 0.9, 1.1)

    def on_candle(self, candle, position, orders):
        fast, slow = ta.sma(candle.close, self.fast), ta.sma(candle.close, self.slow)
        is_above = fast > slow * self.margin
        if ta.cross(fast, slow).above or ta.sma(1 if is_above else 0, 4) == 1:
            orders.enter_long()
        if candle.close < ta.lowest(candle.low, self.fast)[1]:
            orders.exit()


class Ancestors(ls.Strategy):
    light = ls.Int(5, 2, 100)
    heavy = ls.Int(5, 2, 100)

    def on_candle(self, candle, position, orders):
        rsi = ta.rsi(candle.close, 14)
        blend = rsi + ta.mfi(candle, 14) + ta.adx(candle, 14).adx
        if ta.ema(rsi, self.light) > 50:
            orders.enter_long()
        if ta.sma(blend, self.heavy) < 120:
            orders.exit()


class Bare(ls.Strategy):
    least = ls.Float(500, 0, 1000)

    def on_candle(self, candle, position, orders):
        if candle.close > candle.open and candle.volume > self.least:
            orders.enter_long()


class Needless(ls.Strategy):
    period = ls.Int(300, 2, 1000)
    is_on = ls.Bool(True)

    def on_candle(self, candle, position, orders):
        never = not self.is_on and candle.close > ta.sma(candle.close, self.period)
        if self.is_on and (never or candle.close > candle.open):
            orders.enter_long()


class Timeframes(ls.Strategy):
    period = ls.Int(3, 1, 100)
    level = ls.Float(1000, 0, 4000)

    def on_candle(self, candle, position, orders):
        long = candle.resample("2h")
        longer = long.resample("4h")
        average = ta.sma(long.volume, self.period)
        busy = ta.sma(1 if average > self.level else 0, 2)
        busier = ta.sma(1 if ta.sma(longer.volume, self.period) > 2 * self.level else 0, 2)
        is_calm = not long.volume > self.level
        orders.trace("average", average)
        orders.trace("busy", busy)
        orders.trace("busier", busier)
        orders.trace("is_calm", is_calm and candle.close > 0)
        orders.trace("capped", ls.select(long.volume < self.level, long.volume, self.level))
        if busy > 0 and busier > 0:
            orders.enter_long()
        if is_calm:
            orders.exit()
