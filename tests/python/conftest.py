import json
import os
import pathlib
import subprocess

import numpy as np
import pandas as pd
import pytest

READER = pathlib.Path(__file__).with_name("reader.hpp")
DECLARED = READER.parents[1] / "strategies" / "declared.hpp"


def random_candles(rows, seed=1, step="1h"):
    random = np.random.default_rng(seed)
    close = np.round(100 * np.exp(np.cumsum(random.normal(0, 0.004, rows))), 4)
    opens = np.r_[100, close[:-1]]
    columns = {
        "open": opens,
        "high": np.maximum(opens, close) + np.round(random.random(rows) / 5, 2),
        "low": np.minimum(opens, close) * 0.999,
        "close": close,
        "volume": random.random(rows) * 1000,
    }
    times = pd.date_range("2024-01-01", periods=rows, freq=step, tz="UTC", unit="ms")
    return pd.DataFrame(columns, pd.DatetimeIndex(times, freq=None, name="timestamp"))


def cli(*words):
    done = subprocess.run(
        [os.environ["LOCKSTEP_PROGRAM"], *map(str, words), "--json"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(autouse=True)
def own_store(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LOCKSTEP_STORE", str(tmp_path / "store"))
    monkeypatch.setenv("LOCKSTEP_SEARCHES", str(tmp_path_factory.mktemp("record") / "searches.db"))


@pytest.fixture
def frame():
    return random_candles(3000)


@pytest.fixture
def csv(frame, tmp_path):
    frame.to_csv(tmp_path / "ABC_USDT-1h.csv")
    return tmp_path / "ABC_USDT-1h.csv"


@pytest.fixture
def header(tmp_path):
    subprocess.run(
        [os.environ["LOCKSTEP_PROGRAM"], "strategy", "new", tmp_path / "mine.hpp"], check=True
    )
    return tmp_path / "mine.hpp"
