"""Plots every column of idioms.py, so that a backtest's traces hold them."""

from freqtrade.strategy import IStrategy
from idioms import add_columns


class PlotsIdioms(IStrategy):
    timeframe = "5m"
    stoploss = -0.1

    def populate_indicators(self, dataframe, metadata):
        given = list(dataframe.columns)
        dataframe = add_columns(dataframe)
        self.plot_config = {"main_plot": {one: {} for one in dataframe.columns if one not in given}}
        return dataframe

    def populate_entry_trend(self, dataframe, metadata):
        return dataframe

    def populate_exit_trend(self, dataframe, metadata):
        return dataframe
