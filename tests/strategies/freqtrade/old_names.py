"""A strategy as it was written before freqtrade had shorts."""

import talib.abstract as ta
from freqtrade.strategy.interface import IStrategy


class OldNames(IStrategy):
    timeframe = "5m"
    stoploss = -0.02
    minimal_roi = {"90": 0, "0": 0.01}
    startup_candle_count = 20

    def populate_indicators(self, dataframe, metadata):
        dataframe["cci"] = ta.CCI(dataframe)
        return dataframe

    def populate_buy_trend(self, dataframe, metadata):
        dataframe.loc[dataframe["cci"] < -90, "buy"] = 1
        return dataframe

    def populate_sell_trend(self, dataframe, metadata):
        dataframe.loc[dataframe["cci"] > 120, "sell"] = 1
        return dataframe

    def custom_sell(self, pair, trade, current_time, current_rate, current_profit, **kwargs):
        if current_profit < -0.012 and trade.nr_of_successful_buys == 1:
            return "gave_up"
        return None
