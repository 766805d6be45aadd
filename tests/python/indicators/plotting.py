"""A freqtrade strategy that only plots columns."""

from freqtrade.strategy import IStrategy


class Plotting(IStrategy):
    timeframe = "1h"
    stoploss = -0.1

    def __init__(self, config):
        super().__init__(config)
        self.plot_config = {"main_plot": {name: {} for name in self.columns}}

    def settings(self):
        return []

    def populate_indicators(self, dataframe, metadata):
        for name, column in self.columns.items():
            dataframe[name] = column(dataframe, *self.settings())
        return dataframe

    def populate_entry_trend(self, dataframe, metadata):
        dataframe["enter_long"] = 0
        return dataframe

    def populate_exit_trend(self, dataframe, metadata):
        dataframe["exit_long"] = 0
        return dataframe
