"""A freqtrade file compiles for the GPU."""

import shutil

import pytest
from conftest import cli

BANDS = """
from freqtrade.strategy import IStrategy
from technical import qtpylib


class Bands(IStrategy):
    timeframe = "5m"
    stoploss = -0.1

    def populate_indicators(self, dataframe, metadata):
        dataframe["lower"] = qtpylib.bollinger_bands(dataframe["close"], 20, 2)["lower"]
        return dataframe

    def populate_entry_trend(self, dataframe, metadata):
        dataframe.loc[dataframe["close"] < dataframe["lower"], "enter_long"] = 1
        return dataframe

    def populate_exit_trend(self, dataframe, metadata):
        return dataframe
"""


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_an_indicator_with_a_window_and_an_option_passes_the_audit(tmp_path):
    (tmp_path / "Bands.py").write_text(BANDS)
    built = cli("strategy", "build", tmp_path / "Bands.py")
    assert built["why_no_cuda"] is None
