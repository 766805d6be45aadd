"""Plain signals for both sides, to which the other strategies here add settings and callbacks."""

import talib.abstract as ta
from freqtrade.strategy import IStrategy
from technical import qtpylib


class Swings(IStrategy):
    timeframe = "5m"
    stoploss = -0.03
    minimal_roi = {"0": 0.03, "60": 0.015, "180": 0.004}
    startup_candle_count = 30
    plot_config = {"main_plot": {"mean": {}}, "subplots": {"Strength": {"rsi": {"color": "red"}}}}

    def populate_indicators(self, dataframe, metadata):
        dataframe["rsi"] = ta.RSI(dataframe, timeperiod=7)
        dataframe["atr"] = ta.ATR(dataframe, timeperiod=10)
        dataframe["mean"] = ta.SMA(dataframe, timeperiod=20)
        return dataframe

    def populate_entry_trend(self, dataframe, metadata):
        rsi = dataframe["rsi"]
        dataframe.loc[qtpylib.crossed_above(rsi, 45), ["enter_long", "enter_tag"]] = (1, "turn")
        dataframe.loc[rsi < 22, ["enter_long", "enter_tag"]] = (1, "dip")
        dataframe.loc[rsi > 76, ["enter_short", "enter_tag"]] = (1, "peak")
        return dataframe

    def populate_exit_trend(self, dataframe, metadata):
        dataframe.loc[dataframe["rsi"] > 70, "exit_long"] = 1
        dataframe.loc[dataframe["rsi"] > 74, "exit_tag"] = "hot"
        dataframe.loc[dataframe["rsi"] < 35, "exit_short"] = 1
        return dataframe
