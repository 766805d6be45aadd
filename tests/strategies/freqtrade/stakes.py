"""The callbacks that size and price orders."""

from swings import Swings


class Sized(Swings):
    def custom_stake_amount(
        self, pair, current_time, current_rate, proposed_stake, min_stake, max_stake, **kwargs
    ):
        if current_time.hour % 6 == 0:
            return 0
        if current_time.hour % 6 == 1:
            return None
        if kwargs["entry_tag"] == "dip":
            return max(min_stake or 0, min(250, max_stake))
        return proposed_stake / 2


class Priced(Swings):
    def custom_entry_price(self, pair, trade, current_time, proposed_rate, **kwargs):
        dataframe, _ = self.dp.get_analyzed_dataframe(pair, self.timeframe)
        return proposed_rate - dataframe["atr"].iat[-1] / 3


class Adjusted(Swings):
    """It adds twice on the way down, and sells a half on the way up."""

    position_adjustment_enable = True
    max_entry_position_adjustment = 2
    minimal_roi = {"0": 0.05}

    def adjust_trade_position(self, trade, current_time, current_rate, current_profit, **kwargs):
        if current_profit > 0.005 and trade.nr_of_successful_exits == 0:
            return -(trade.stake_amount / 2), "half"
        if trade.realized_profit > 0.5 and trade.nr_of_successful_exits == 1:
            return -trade.max_stake_amount / 8
        entries = trade.select_filled_orders(trade.entry_side)
        if current_profit > -0.006 or current_rate > entries[-1].safe_price * 0.995:
            return None
        try:
            return entries[0].cost * (1 + trade.nr_of_successful_entries / 4), "more"
        except Exception:
            return None


class Refreshed(Adjusted):
    """Each fill moves the stop to a fixed distance from its price, be that nearer or further."""

    stoploss = -0.01
    use_custom_stoploss = True

    def custom_stoploss(
        self, pair, trade, current_time, current_rate, current_profit, after_fill, **kwargs
    ):
        return -0.015 if after_fill else None
