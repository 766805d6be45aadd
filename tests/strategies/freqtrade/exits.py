"""The callbacks that decide when a trade begins and ends."""

from datetime import timedelta

from freqtrade.strategy import timeframe_to_prev_date
from swings import Swings


class CustomExit(Swings):
    def custom_exit(self, pair, trade, current_time, current_rate, current_profit, **kwargs):
        dataframe, _ = self.dp.get_analyzed_dataframe(pair, self.timeframe)
        last, before = dataframe.iloc[-1].squeeze(), dataframe.iloc[len(dataframe) - 2]
        age = current_time - trade.open_date_utc
        if trade.enter_tag == "dip" and current_profit > 0.004 and last["rsi"] < before["rsi"]:
            return f"faded_{trade.enter_tag}"
        if age > timedelta(minutes=20) and current_rate < dataframe["low"].iloc[-6:-1].min():
            return "broke_down"
        return age.total_seconds() >= 7200


class EntryCandle(Swings):
    def custom_exit(self, pair, trade, current_time, current_rate, current_profit, **kwargs):
        dataframe, _ = self.dp.get_analyzed_dataframe(pair, self.timeframe)
        opened = timeframe_to_prev_date(self.timeframe, trade.open_date_utc)
        entry = dataframe.loc[dataframe["date"] == opened]
        if not entry.empty:
            entry = entry.squeeze()
            if current_rate < entry["low"] - entry["atr"]:
                return "below_entry"
        earlier = dataframe.loc[dataframe["date"] < opened]
        if not earlier.empty:
            signal = earlier.iloc[-1]
            if current_rate > signal["high"] + signal["atr"]:
                return "above_signal"
        return None


class Confirmed(Swings):
    order_types = {
        "entry": "limit",
        "exit": "market",
        "stoploss": "market",
        "stoploss_on_exchange": False,
    }
    last_exit = {}

    def confirm_trade_entry(
        self, pair, order_type, amount, rate, time_in_force, current_time, entry_tag, side, **kwargs
    ):
        if pair in self.last_exit and current_time - self.last_exit[pair] < timedelta(minutes=40):
            return False
        dataframe, _ = self.dp.get_analyzed_dataframe(pair, self.timeframe)
        is_cheap = rate < dataframe["mean"].iat[-1] or entry_tag == "dip"
        return is_cheap and order_type == "limit" and current_time.hour != 3

    def confirm_trade_exit(
        self, pair, trade, order_type, amount, rate, time_in_force, exit_reason, **kwargs
    ):
        if exit_reason == "exit_signal" and trade.calc_profit_ratio(rate) < 0.008:
            return False
        if exit_reason == "roi" and trade.enter_tag == "dip":
            return False
        if exit_reason in ("exit_signal", "hot"):
            self.last_exit[pair] = kwargs["current_time"]
        return True


class CustomData(Swings):
    def custom_exit(self, pair, trade, current_time, current_rate, current_profit, **kwargs):
        best = trade.get_custom_data("best", default=0)
        if current_profit > best:
            trade.set_custom_data(key="best", value=current_profit)
        elif best > 0.003 and current_profit < best / 2:
            return "gave_back"
        return None


class SinceEntry(Swings):
    def custom_exit(self, pair, trade, current_time, current_rate, current_profit, **kwargs):
        dataframe, _ = self.dp.get_analyzed_dataframe(pair, self.timeframe)
        held = dataframe[dataframe["date"] >= trade.open_date_utc]
        if len(held) > 2 and current_rate < held["high"].max() * 0.991:
            return "fell_back"
        age = int((current_time - trade.open_date_utc).total_seconds() / 300)
        if age > 3 and current_rate > dataframe.iloc[-(age - 3)]["close"] * 1.004:
            return "rose_later"
        earlier = dataframe[dataframe["date"] == trade.open_date_utc - timedelta(minutes=15)]
        if age and not earlier.empty and current_rate < earlier["low"].iloc[0] * 0.994:
            return "below_earlier"
        return None


class Counting(Swings):
    """Its callbacks make their dicts when they first need them."""

    notes = {}
    by_pair = {}

    def confirm_trade_entry(self, pair, rate, **kwargs):
        if pair not in self.by_pair:
            self.by_pair[pair] = {"asked": 0}
        own = self.by_pair[pair]
        own["asked"] += 1
        is_cheaper = rate < own.setdefault("prices", {}).get("last", 0)
        own["prices"]["last"] = rate
        return is_cheaper or own["asked"] % 3 == 0

    def confirm_trade_exit(self, pair, exit_reason, **kwargs):
        try:
            refusals = self.notes["refusals"]
        except KeyError:
            refusals = self.notes["refusals"] = {}
        if exit_reason in ("exit_signal", "hot"):
            refusals[pair] = (refusals.get(pair, 0) + 1) % 3
            return refusals[pair] == 0
        return True
