"""An unchanged freqtrade file paper-trades in the daemon."""

import io
import os
import re
import subprocess
import time
from pathlib import Path

import pandas as pd
from conftest import cli, random_candles

PROGRAM = os.environ["LOCKSTEP_PROGRAM"]
STRATEGY = f"{Path(__file__).parents[1]}/strategies/freqtrade/stops.py:Tightened"
COLUMNS = ["entry_time", "exit_time", "entry_price", "exit_price", "exit_reason"]


def journalled_trades(state):
    done = subprocess.run([PROGRAM, "trades", "--state", state], capture_output=True, text=True)
    return pd.read_csv(io.StringIO(done.stdout)) if done.returncode == 0 else pd.DataFrame()


def test_makes_the_backtests_trades_through_a_kill(tmp_path):
    file, state = tmp_path / "ABC_USDT-5m.csv", tmp_path / "state"
    random_candles(6000, step="5min").to_csv(file)
    given = ["--strategy", STRATEGY, "--data", file]
    cli("backtest", *given, "--trades", tmp_path / "trades.csv")
    expected = pd.read_csv(tmp_path / "trades.csv").query("exit_reason != 'end_of_data'")

    demo = [PROGRAM, "demo", *given, "--paper-fills", "candle", "--state", state]
    demo += ["--listen", "127.0.0.1:0"]
    # At this speed the first trades take seconds, and the whole replay two minutes.
    with subprocess.Popen([*demo, "--speed", "15000"], stdout=subprocess.DEVNULL) as first:
        try:
            while len(journalled_trades(state)) < 3:
                assert first.poll() is None
                time.sleep(0.1)
        finally:
            first.kill()
    assert len(journalled_trades(state)) < len(expected)

    done = subprocess.run(
        [*demo, "--speed", "max", "--exit-when-done"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "identical), 0 live only, 0 backtest only" in done.stdout
    pd.testing.assert_frame_equal(journalled_trades(state)[COLUMNS], expected[COLUMNS])


GAPPED = """
import talib.abstract as ta
from freqtrade.strategy import IStrategy

class Gapped(IStrategy):
    timeframe = "5m"
    stoploss = -0.5
    minimal_roi = {}

    def populate_indicators(self, dataframe, metadata):
        body = (dataframe["close"] - dataframe["open"]) / dataframe["volume"]
        dataframe["mean"], dataframe["smooth"] = ta.SMA(body, 8), ta.EMA(body, 8)
        return dataframe

    def populate_entry_trend(self, dataframe, metadata):
        dataframe["enter_long"] = (dataframe["mean"] > 0) & (dataframe["smooth"] > 0)
        return dataframe

    def populate_exit_trend(self, dataframe, metadata):
        dataframe["exit_long"] = (dataframe["mean"] < 0) & (dataframe["smooth"] < 0)
        return dataframe
"""


def test_signals_return_after_a_division_of_0_by_0(tmp_path):
    file, state = tmp_path / "ABC_USDT-5m.csv", tmp_path / "state"
    candles = random_candles(2000, step="5min")
    gap = candles.index[1500]
    candles.loc[gap, ["open", "high", "low", "volume"]] = [*[candles["close"][gap]] * 3, 0]
    candles.to_csv(file)
    (tmp_path / "gapped.py").write_text(GAPPED)
    given = ["--strategy", tmp_path / "gapped.py", "--data", file]

    def entries_after_gap(trades):
        return (pd.to_datetime(trades["entry_time"]) > gap).sum()

    result = cli("backtest", *given, "--trades", tmp_path / "trades.csv")
    assert any("gapped.py:12 gives SMA an input" in warning for warning in result["warnings"])
    assert entries_after_gap(pd.read_csv(tmp_path / "trades.csv")) == 0

    demo = [PROGRAM, "demo", *given, "--paper-fills", "candle", "--state", state]
    demo += ["--listen", "127.0.0.1:0", "--speed", "max", "--exit-when-done"]
    done = subprocess.run(demo, capture_output=True, text=True)
    assert "identical), 0 live only, 0 backtest only" in done.stdout
    assert entries_after_gap(journalled_trades(state)) > 10
    equity = re.search(r"^Equity .*\((.*%)\)", done.stdout, re.M)[1]
    assert re.search(r"^  live +(\S+%)", done.stdout, re.M)[1] == equity, "among its neighbours"
