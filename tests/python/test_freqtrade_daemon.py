"""An unchanged freqtrade file paper-trades in the daemon."""

import io
import os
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
