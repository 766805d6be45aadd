"""Higher timeframes and another pair, by the decorator and by hand."""

import talib.abstract as ta
from freqtrade.strategy import IStrategy, informative, merge_informative_pair


class Informed(IStrategy):
    timeframe = "5m"
    stoploss = -0.02
    minimal_roi = {"0": 0.02}
    startup_candle_count = 100

    def informative_pairs(self):
        return [(pair, "15m") for pair in self.dp.current_whitelist()]

    @informative("30m")
    @informative("1h")
    def populate_higher(self, dataframe, metadata):
        dataframe["rsi"] = ta.RSI(dataframe, timeperiod=5)
        return dataframe

    @informative("1h", "XYZ/{stake}")
    @informative("5m", "XYZ/USDT", "{column}_{BASE}")
    def populate_leader(self, dataframe, metadata):
        dataframe["change"] = dataframe["close"].pct_change(2)
        return dataframe

    def populate_indicators(self, dataframe, metadata):
        quarters = self.dp.get_pair_dataframe(pair=metadata["pair"], timeframe="15m")
        quarters["floor"] = quarters["low"].rolling(4).min().shift()
        return merge_informative_pair(dataframe, quarters, self.timeframe, "15m", ffill=True)

    def populate_entry_trend(self, dataframe, metadata):
        dataframe.loc[
            (dataframe["rsi_30m"] > dataframe["rsi_1h"])
            & (dataframe["xyz_usdt_change_1h"] > -0.005)
            & (dataframe["change_XYZ"] > 0.002),
            "enter_long",
        ] = 1
        return dataframe

    def populate_exit_trend(self, dataframe, metadata):
        dataframe.loc[dataframe["close"] < dataframe["floor_15m"], "exit_long"] = 1
        return dataframe
