"""Holds the stand-ins for pandas and NumPy against the real ones."""

import runpy

import numpy as np
import pandas as pd
from conftest import cli
from freqtrade_files.cases import PAIR, STRATEGIES, write_candles


def test_every_idiom_gives_the_column_of_real_pandas(tmp_path):
    file = write_candles(tmp_path)[PAIR]
    strategy, traces = STRATEGIES / "plots_idioms.py", tmp_path / "traces.csv"
    cli("backtest", "--strategy", strategy, "--data", file, "--traces", traces)
    ours = pd.read_csv(traces)

    candles = pd.read_csv(file, float_precision="round_trip")
    candles["date"] = pd.to_datetime(candles.pop("timestamp"), unit="ms", utc=True)
    with np.errstate(invalid="ignore"):
        real = runpy.run_path(STRATEGIES / "idioms.py")["add_columns"](candles.copy())
    real = real.drop(columns=candles.columns).astype(float)

    assert [name for name in real if name not in ours] == []
    wrong = [name for name in real if not np.allclose(ours[name], real[name], 1e-9, 1e-9, True)]
    assert wrong == []
