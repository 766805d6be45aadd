"""What a strategy can read and ask for. features.hpp asks for the same in C++."""

import lockstep as ls
from lockstep import ta


class Reads(ls.Strategy):
    period = ls.Int(3, 2, 50)

    def on_candle(self, candle, position, orders):
        four_hours = candle.resample("4h")
        other = candle.other("BTC/USDT")
        orders.trace("high", four_hours.high)
        orders.trace("earlier", four_hours.close[1])
        orders.trace("average", ta.sma(four_hours.close, self.period))
        orders.trace("mixed", ta.sma(candle.close - four_hours.open, 2))
        orders.trace("new_york", candle.resample("1d", "new_york", 17).low)
        orders.trace("other", other.close)
        orders.trace("other_high", other.resample("4h").high)
        orders.trace("funding", candle.column("funding"))
        orders.trace("hour", ls.hour_of_day(candle.time) + 100 * ls.day_of_week(candle.time))


class WarmsUp(ls.Strategy):
    timeframe = "2h"
    period = ls.Int(10, 2, 50)

    def on_candle(self, candle, position, orders):
        smooth = ta.ema(ta.rsi(candle.close, self.period)[2], 5)[7]
        orders.trace("smooth", smooth)
        if smooth > 50:
            orders.enter_long()


class Asks(ls.Strategy):
    level = ls.Float(45, 0, 100)

    def on_candle(self, candle, position, orders):
        strength = ta.rsi(candle.close, 5)
        busy = candle.volume > 500
        if strength < self.level - 15:
            orders.enter_long("deep" if strength < 20 else "dip")
            if busy:
                orders.limit(candle.close * 0.999, 2)
                orders.size(0.3)
            else:
                orders.stake(700)
        elif strength > 75:
            orders.enter_short("top")
            orders.risk(0.002)
        if position.profit > 0.006:
            orders.exit("profit")
        if position.is_short or strength > 75:
            orders.stop_loss(0.01)
        elif busy:
            orders.take_profit(0.008)
            orders.trailing_stop(0.004)
        else:
            orders.time_out(180, "late")
        orders.trace("profit", position.profit)
