"""Runs a file of columns in Lockstep, and sums a column up for the fixtures."""

import subprocess
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent
EXPECTED = FOLDER / "expected.txt"
SUITES = ("talib", "pattern", "pandas", "library", "swept", "catalogue")
SIGNALS = ["enter_long", "exit_long", "enter_short", "exit_short"]
# Of a column that need not be exact, as a share of its mean size.
TOLERANCE = 1e-7


def traced_columns(program, suite, frame):
    with tempfile.TemporaryDirectory() as folder:
        candles, traces = Path(folder, "ABC_USDT-1h.csv"), Path(folder, "traces.csv")
        frame.to_csv(candles, index=False)
        strategy = FOLDER / f"{suite}_columns.py"
        words = ["backtest", "--strategy", strategy, "--data", candles, "--traces", traces]
        words += ["--set", "period=9"] if suite == "swept" else []
        done = subprocess.run([program, *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        table = pd.read_csv(traces)
    assert len(table) == len(frame)
    table = table.drop(columns=["time", "pair", "close", "equity", *SIGNALS], errors="ignore")
    return {name: column.to_numpy(float) for name, column in table.items()}


def digest(name, column):
    """A checksum of all rows, and some numbers.

    The checksum is of the values if they must be exact, and otherwise of which are finite. The
    numbers are the mean size, and the means of the column's quarters.
    """
    is_finite = np.isfinite(column)
    if name.endswith("!"):
        exact = np.nan_to_num(column + 0.0, nan=1e300, posinf=np.inf, neginf=-np.inf)
        return zlib.crc32(exact.astype("<f8").tobytes()), []
    values = column[is_finite]
    means = [part.mean() for part in np.array_split(values, 4)]
    return zlib.crc32(is_finite.tobytes()), [np.abs(values).mean(), *means]
