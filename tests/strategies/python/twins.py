"""The bundled strategies again, in Python. Each must give the digests of its C++ twin."""

import lockstep as ls
from lockstep import ta


class EmaCross(ls.Strategy):
    fast = ls.Int(12, 2, 1000)
    slow = ls.Int(26, 2, 2000)
    stop = ls.Float(0, 0, 0.5)
    target = ls.Float(0, 0, 5)

    def on_candle(self, candle, position, orders):
        trade_the_cross(candle, orders, self.fast, self.slow)
        orders.protect(self.stop, self.target)


def trade_the_cross(candle, orders, fast_period, slow_period):
    fast, slow = ta.ema(candle.close, fast_period), ta.ema(candle.close, slow_period)
    crossed = ta.cross(fast, slow)
    if crossed.above:
        orders.enter_long()
    if crossed.below:
        orders.exit()
    orders.trace("fast", fast)
    orders.trace("slow", slow)


class EmaRoi(ls.Strategy):
    fast = ls.Int(12, 2, 1000)
    slow = ls.Int(26, 2, 2000)
    stop = ls.Float(0.02, 0, 0.5)
    roi_0 = ls.Float(0.04, 0, 5)
    minutes_1 = ls.Int(30, 1, 1_000_000)
    roi_1 = ls.Float(0.02, 0, 5)
    minutes_2 = ls.Int(120, 1, 1_000_000)
    roi_2 = ls.Float(0.01, 0, 5)

    def on_candle(self, candle, position, orders):
        trade_the_cross(candle, orders, self.fast, self.slow)
        orders.stop_loss(self.stop)
        orders.roi({0: self.roi_0, self.minutes_1: self.roi_1, self.minutes_2: self.roi_2})


class BandReversion(ls.Strategy):
    period = ls.Int(20, 2, 1000)
    deviations = ls.Float(2, 0.1, 10)
    rsi_period = ls.Int(14, 2, 500)
    oversold = ls.Float(35, 0, 100)
    discount = ls.Float(0.001, 0, 0.2)
    expiry = ls.Int(3, 1, 1000)
    stop = ls.Float(0.03, 0, 0.5)
    roi = ls.Float(0.03, 0, 5)
    hold_minutes = ls.Int(720, 1, 1_000_000)
    rest_minutes = ls.Int(240, 0, 1_000_000)

    def on_candle(self, candle, position, orders):
        band = ta.bollinger(candle.close, self.period, self.deviations)
        strength = ta.rsi(candle.close, self.rsi_period)
        if candle.close < band.lower and strength < self.oversold:
            orders.enter_long("oversold")
        orders.limit(candle.close * (1 - self.discount), self.expiry)
        orders.cool_down(self.rest_minutes)

        if candle.close > band.middle:
            orders.exit("mean")
        orders.time_out(self.hold_minutes, "time_out")
        orders.stop_loss(self.stop)
        orders.time_weighted_roi({0: self.roi, self.hold_minutes: 0})

        orders.trace("lower", band.lower)
        orders.trace("middle", band.middle)
        orders.trace("rsi", strength)


class ChannelTrend(ls.Strategy):
    entry = ls.Int(55, 1, 5000)
    exit = ls.Int(20, 1, 5000)
    trend = ls.Int(200, 2, 5000)
    calm = ls.Float(0.05, 0, 1)
    stop = ls.Float(0.03, 0, 0.5)

    def on_candle(self, candle, position, orders):
        top = ta.highest(candle.high, self.entry)[1]
        bottom = ta.lowest(candle.low, self.exit)[1]
        mean, variance = ta.mean_and_variance(candle.close, self.trend)
        is_calm = variance < (self.calm * mean) * (self.calm * mean)
        if candle.close > top and candle.close > mean and is_calm:
            orders.enter_long()
        if candle.close < bottom:
            orders.exit()
        orders.stop_loss(self.stop)

        orders.trace("top", top)
        orders.trace("bottom", bottom)
        orders.trace("mean", mean)


class GoldBreakout(ls.Strategy):
    channel = ls.Int(24, 2, 2000)
    trend = ls.Int(50, 2, 500)
    atr = ls.Int(14, 2, 500)
    stop_atrs = ls.Float(2.5, 0.1, 20)
    risk = ls.Float(0.005, 0.0001, 0.2)
    break_even = ls.Float(0.01, 0, 0.5)
    trail = ls.Float(0.01, 0, 0.5)
    trail_from = ls.Float(0.015, 0, 0.5)
    first_hour = ls.Int(7, 0, 23)
    last_hour = ls.Int(17, 0, 23)

    def on_candle(self, candle, position, orders):
        trend = ta.ema(candle.resample("4h").close, self.trend)
        channel = ta.donchian(candle, self.channel)
        upper, lower = channel.upper[1], channel.lower[1]
        busy = self.first_hour <= ls.hour_of_day(candle.close_time) <= self.last_hour

        if busy and candle.close > upper and candle.close > trend:
            orders.enter_long("break_up")
        if busy and candle.close < lower and candle.close < trend:
            orders.enter_short("break_down")
        orders.risk(self.risk)
        orders.atr_stop(ta.atr(candle, self.atr), self.stop_atrs)
        orders.break_even(self.break_even)
        orders.trailing_stop(self.trail, self.trail_from)

        orders.trace("upper", upper)
        orders.trace("lower", lower)
        orders.trace("trend", trend)


class TrendPyramid(ls.Strategy):
    period = ls.Int(10, 2, 500)
    multiple = ls.Float(3, 0.1, 20)
    size = ls.Float(0.2, 0.001, 1)
    add_gain = ls.Float(0.02, 0.0001, 1)
    most_entries = ls.Int(3, 1, 100)
    overbought = ls.Float(75, 0, 100)

    def on_candle(self, candle, position, orders):
        trend = ta.supertrend(candle, self.period, self.multiple)
        strength = ta.rsi(candle.close, self.period)

        if ta.cross(candle.close, trend.level).above:
            orders.enter_long("turned_up")
        next_price = position.price_at_gain(self.add_gain * position.entries)
        if position.entries < self.most_entries and candle.close > next_price:
            orders.add()
        orders.size(self.size)

        if ta.cross(strength, self.overbought).above:
            orders.reduce(0.5, "overbought")
        if not trend.rising:
            orders.exit("turned_down")

        orders.trace("supertrend", trend.level)
        orders.trace("rsi", strength)
