"""Stops that a callback sets."""

from datetime import timedelta

from freqtrade.strategy import stoploss_from_absolute, stoploss_from_open
from swings import Swings


class Tightened(Swings):
    """Its levels do not depend on the candle's high, so both programs know them in time."""

    use_custom_stoploss = True

    def custom_stoploss(self, pair, trade, current_time, current_rate, current_profit, **kwargs):
        distance = 0.008 if trade.enter_tag == "turn" else 0.015
        level = trade.open_rate * (1 + distance if trade.is_short else 1 - distance)
        return stoploss_from_absolute(level, current_rate, is_short=trade.is_short)


class Timed(Swings):
    use_custom_stoploss = True

    def custom_stoploss(self, pair, trade, current_time, current_rate, current_profit, **kwargs):
        if current_time - timedelta(minutes=30) >= trade.open_date_utc:
            return stoploss_from_open(-0.01, current_profit)
        return None


class AfterFill(Swings):
    """Just after a fill, a stop may be set further away than `stoploss`."""

    stoploss = -0.004
    use_custom_stoploss = True

    def custom_stoploss(
        self, pair, trade, current_time, current_rate, current_profit, after_fill, **kwargs
    ):
        return -0.012 if after_fill else None
