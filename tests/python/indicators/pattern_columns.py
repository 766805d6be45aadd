"""Plots TA-Lib's candle patterns. A name that ends in ! must agree to the last bit."""

import talib
import talib.abstract as ta
from freqtrade.strategy import IStrategy

NAMES = talib.get_function_groups()["Pattern Recognition"]
COLUMNS = {f"{name}!": getattr(ta, name) for name in NAMES}
COLUMNS["CDLMORNINGSTAR deep!"] = lambda frame: ta.CDLMORNINGSTAR(frame, penetration=0.9)


class PatternColumns(IStrategy):
    timeframe = "1h"
    stoploss = -0.1
    plot_config = {"main_plot": {name: {} for name in COLUMNS}}  # noqa: RUF012

    def populate_indicators(self, dataframe, metadata):
        for name, column in COLUMNS.items():
            dataframe[name] = column(dataframe)
        return dataframe

    def populate_entry_trend(self, dataframe, metadata):
        dataframe["enter_long"] = 0
        return dataframe

    def populate_exit_trend(self, dataframe, metadata):
        dataframe["exit_long"] = 0
        return dataframe
