"""ema_cross as a freqtrade strategy. freqtrade loads this file by its path."""

import talib
from freqtrade.strategy import IStrategy
from pandas import DataFrame


class EmaCross(IStrategy):
    INTERFACE_VERSION = 3
    fast_period: int
    slow_period: int

    def populate_indicators(self, dataframe: DataFrame, metadata: dict[str, str]) -> DataFrame:
        close = dataframe["close"].to_numpy()
        dataframe["lead"] = talib.EMA(close, self.fast_period) - talib.EMA(close, self.slow_period)
        return dataframe

    def populate_entry_trend(self, dataframe: DataFrame, metadata: dict[str, str]) -> DataFrame:
        lead = dataframe["lead"]
        dataframe["enter_long"] = ((lead > 0) & (lead.shift() <= 0)).astype(int)
        return dataframe

    def populate_exit_trend(self, dataframe: DataFrame, metadata: dict[str, str]) -> DataFrame:
        lead = dataframe["lead"]
        dataframe["exit_long"] = ((lead < 0) & (lead.shift() >= 0)).astype(int)
        return dataframe
