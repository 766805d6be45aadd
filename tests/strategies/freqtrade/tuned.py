"""Parameters of every kind. Some take their values from buy_params, and some from tuned.json."""

from functools import reduce

import talib.abstract as ta
from freqtrade.strategy import (
    BooleanParameter,
    CategoricalParameter,
    DecimalParameter,
    IntParameter,
    IStrategy,
)
from technical import qtpylib


class Tuned(IStrategy):
    timeframe = "5m"
    stoploss = -0.5
    minimal_roi = {"0": 1}
    startup_candle_count = 50

    buy_params = {"buy_fast": 6, "buy_slow": 40, "buy_limit": 10}

    buy_fast = IntParameter(3, 12, default=4)
    buy_slow = IntParameter(15, 45, default=20)
    buy_limit = IntParameter(40, 70, default=58, load=False)
    buy_guarded = BooleanParameter(default=True)
    trigger = CategoricalParameter(["cross", "dip"], default="cross", space="buy")
    sell_margin = DecimalParameter(0.001, 0.02, default=0.01, decimals=3)

    def populate_indicators(self, dataframe, metadata):
        for period in self.buy_fast.range:
            dataframe[f"fast_{period}"] = ta.EMA(dataframe, timeperiod=period)
        for period in self.buy_slow.range:
            dataframe[f"slow_{period}"] = ta.SMA(dataframe, timeperiod=period)
        dataframe["rsi"] = ta.RSI(dataframe)
        return dataframe

    def populate_entry_trend(self, dataframe, metadata):
        fast = dataframe[f"fast_{self.buy_fast.value}"]
        slow = dataframe[f"slow_{self.buy_slow.value}"]
        conditions = []
        if self.buy_guarded.value:
            conditions.append(dataframe["rsi"] < self.buy_limit.value)
        if self.trigger.value == "cross":
            conditions.append(qtpylib.crossed_above(fast, slow))
        elif self.trigger.value == "dip":
            conditions.append(fast < slow * 0.996)
        if conditions:
            dataframe.loc[reduce(lambda a, b: a & b, conditions), "enter_long"] = 1
        return dataframe

    def populate_exit_trend(self, dataframe, metadata):
        slow = dataframe[f"slow_{self.buy_slow.value}"]
        dataframe.loc[dataframe["close"] > slow * (1 + self.sell_margin.value), "exit_long"] = 1
        return dataframe
