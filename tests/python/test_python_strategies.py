"""Strategies in Python against their C++ twins and against pandas, as files and as classes."""

import importlib
import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import DECLARED, cli, random_candles

import lockstep

FOLDER = DECLARED.parent / "python"
FEATURES = FOLDER / "features.py"
TUTORIAL = DECLARED.parents[2] / "docs" / "tutorial.md"
DIP = """\
import lockstep as ls
from lockstep import ta


class Dip(ls.Strategy):
    period = ls.Int(100, 2, 1000)  # default, least, greatest
    oversold = ls.Float(40, 0, 100)

    def on_candle(self, candle, position, orders):
        strength = ta.rsi(candle.close, 7)
        if position.is_open:
            if strength > 60:
                orders.exit()
        elif candle.close > ta.sma(candle.close, self.period) and strength < self.oversold:
            orders.enter_long()
        orders.stop_loss(0.03)
"""


def program(*words, **environment):
    return subprocess.run(
        [os.environ["LOCKSTEP_PROGRAM"], *map(str, words)],
        capture_output=True,
        text=True,
        env={**os.environ, **environment},
    )


def shown(strategy):
    done = program("strategy", "show", strategy)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def data(frame):
    return {"ABC/USDT": frame}


@pytest.fixture(scope="module")
def dip(tmp_path_factory):
    file = tmp_path_factory.mktemp('it\'s a "folder"') / "my dip.py"
    file.write_text(DIP)
    return file


def test_dip_makes_the_trades_of_the_tutorial(dip, data, tmp_path):
    source = re.search(r"```cpp\n(// dip\.hpp.*?)```", TUTORIAL.read_text(), re.DOTALL)[1]
    (tmp_path / "dip.hpp").write_text(source)
    trades = lockstep.backtest(dip, data).trades
    assert len(trades) > 10
    pd.testing.assert_frame_equal(trades, lockstep.backtest(tmp_path / "dip.hpp", data).trades)


@pytest.mark.parametrize(
    ("twin", "bundled", "grid"),
    [
        ("EmaCross", "ema_cross", {"fast": "5:15", "stop": [0, 0.01]}),
        ("EmaRoi", "ema_roi", {"fast": "5:15", "minutes_1": [60, 600]}),
        ("BandReversion", "band_reversion", {"period": "10:20", "expiry": [1, 3]}),
        ("ChannelTrend", "channel_trend", {"entry": "20:30", "trend": [50, 100]}),
        ("GoldBreakout", "gold_breakout", {"channel": "10:20", "trend": [5, 20]}),
        ("TrendPyramid", "trend_pyramid", {"period": "5:15", "add_gain": [0.002, 0.02]}),
    ],
)
def test_a_twin_gives_the_digests_of_the_bundled_strategy(twin, bundled, grid, data):
    twin = f"{FOLDER / 'twins.py'}:{twin}"
    expected = lockstep.backtest(bundled, data)
    assert len(expected.trades) > 5
    assert lockstep.backtest(twin, data).digest == expected.digest
    digest = lockstep.sweep(bundled, data, grid).digest
    for backend in ("scalar", "simd"):
        assert lockstep.sweep(twin, data, grid, backend=backend).digest == digest


def test_a_built_module_runs_at_every_level_without_python_until_it_is_stale(csv, tmp_path):
    source = shutil.copy(FOLDER / "twins.py", tmp_path)
    module = tmp_path / "twins.so"
    variants = cli("strategy", "build", f"{source}:EmaCross")["variants"]
    # The build gives a CUDA variant only if its PTX has passed the audit.
    assert "cuda" in variants or not shutil.which("nvcc")
    sweep = ("sweep", "--data", csv, "--grid", "fast=5:25", "--strategy")
    expected = cli(*sweep, "ema_cross")["digest"]
    digests = []
    for level in ("avx512", "avx2", "neon", "portable"):
        how = ("--backend", "simd", "--simd", level, "--json")
        if program(*sweep, "ema_cross", *how).returncode == 0:
            done = program(*sweep, module, *how, PATH="", LOCKSTEP_CACHE=str(tmp_path / "empty"))
            digests.append(json.loads(done.stdout)["digest"])
    assert set(digests) == {expected}

    (tmp_path / "twins.py").write_text(DIP)
    done = program(*sweep, module)
    assert done.returncode == 2
    assert "twins.py has changed since it was built" in done.stderr
    assert "twins.py:EmaCross" in done.stderr


def test_orders_under_conditions_are_those_of_the_same_cpp(data):
    trades = lockstep.backtest(f"{FEATURES}:Asks", data).trades
    assert set(trades.entry_tag) == {"deep", "dip", "top"}
    assert {"profit", "late"} <= set(trades.exit_tag)
    pd.testing.assert_frame_equal(trades, lockstep.backtest(FOLDER / "features.hpp", data).trades)


def test_higher_timeframes_other_pairs_and_columns(frame, data):
    def at_close(series, length="4h"):
        """A longer candle is known from the last hour in it."""
        return series.shift(1, pd.Timedelta(length) - pd.Timedelta("1h")).reindex(
            frame.index, method="ffill"
        )

    other = random_candles(3000, seed=2)
    funding = pd.DataFrame({"funding": np.arange(375.0)}, frame.index[::8] + pd.Timedelta("30min"))
    traces = lockstep.backtest(
        f"{FEATURES}:Reads", data, watch={"BTC/USDT": other}, columns=funding
    ).traces
    long = frame.resample("4h").agg({"open": "first", "high": "max", "close": "last"})
    # The eve of a day in New York begins at 17:00, so seven hours on it is midnight.
    local = frame.index.tz_convert("America/New_York").tz_localize(None) + pd.Timedelta("7h")
    lows = frame.low.groupby(local.date).transform("min")
    expected = {
        "high": at_close(long.high),
        "earlier": at_close(long.close.shift()),
        "average": at_close(long.close.rolling(3).mean()),
        "mixed": (frame.close - at_close(long.open)).rolling(2).mean(),
        "new_york": lows.where(local.hour == 23).ffill(),
        "other": other.close,
        "other_high": at_close(other.high.resample("4h").max()),
        "funding": np.arange(3000) // 8,
        "hour": frame.index.hour + 100 * frame.index.dayofweek,
    }
    for name, values in expected.items():
        np.testing.assert_allclose(traces[name][-2950:], values[-2950:], 0, 1e-9, err_msg=name)


@pytest.mark.parametrize("period", [3, 20])
def test_the_warm_up_is_derived_in_the_declared_timeframe(period, frame, data):
    smooth = lockstep.backtest(f"{FEATURES}:WarmsUp", data, {"period": period}).traces.smooth
    assert (smooth.index == frame.index[::2]).all()
    assert smooth.isna().sum() == period + 2 + 4 + 7
    # The candle on which it is first defined counts as one of the warm-up's.
    short = lockstep.backtest(f"{FEATURES}:WarmsUp", frame[:20], {"period": period})
    assert f"needs {period + 14} to warm up" in " ".join(short.json["warnings"])
    with pytest.raises(lockstep.InputError, match="2h"):
        lockstep.backtest(f"{FEATURES}:WarmsUp", random_candles(500, step="4h"))


def test_a_class_is_searched_and_its_result_is_run_again(dip, data, csv, tmp_path, monkeypatch):
    (tmp_path / "my_dip.py").write_text(DIP)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    module = importlib.import_module("my_dip")
    result = lockstep.backtest(module.Dip, csv)
    assert result.digest == lockstep.backtest(dip, data).digest
    (tmp_path / "result.json").write_text(json.dumps(result.json))
    assert program("rerun", tmp_path / "result.json").returncode == 0

    space, how = {"period": "20:40"}, {"backend": "scalar"}
    swept = lockstep.sweep(module.Dip, data, space, **how)
    assert swept.digest == lockstep.sweep(dip, data, space, **how).digest
    assert len(lockstep.optimize(module.Dip, data, space, sampler="grid", **how).trials) == 21

    # The class is what Python has read, whatever the file says by now.
    (tmp_path / "my_dip.py").write_text(DIP.replace("> 60", "> 55.5"))
    stale = type("Dip", (module.Dip,), {})
    assert lockstep.backtest(stale, csv).digest == result.digest
    assert lockstep.backtest(importlib.reload(module).Dip, csv).digest != result.digest


@pytest.mark.parametrize("way", ["-c", "-"])
def test_a_class_that_is_typed_in(way, dip, csv):
    source = f"{DIP}print(ls.backtest(Dip, {str(csv)!r}).digest)\n"
    words = [sys.executable, way, *([source] if way == "-c" else [])]
    done = subprocess.run(words, input=source, capture_output=True, text=True)
    assert done.stdout.strip() == lockstep.backtest(dip, csv).digest, done.stderr


def test_a_new_file_trades(csv, tmp_path):
    assert program("strategy", "new", tmp_path / "my.py").returncode == 0
    assert len(lockstep.backtest(tmp_path / "my.py", csv).trades) > 5


def test_one_of_several_classes_must_be_named():
    done = program("strategy", "show", FEATURES)
    assert done.returncode == 2
    assert "write features.py:Reads or features.py:WarmsUp or features.py:Asks" in done.stderr
    assert '"warms_up"' in shown(f"{FEATURES}:WarmsUp")


def test_an_edit_of_the_file_or_of_an_import_takes_effect(tmp_path):
    file = tmp_path / "my.py"
    file.write_text("from levels import STOP\n" + DIP.replace("0.03", "STOP"))
    for stop in ("0.0125", "0.0375"):
        (tmp_path / "levels.py").write_text(f"STOP = {stop}\n")
        assert stop in shown(file)
    file.write_text(file.read_text().replace("> 60", "> 61.5"))
    assert "61.5" in shown(file)


@pytest.mark.parametrize(
    ("start", "encoding", "newline"),
    [("", "utf-8-sig", "\r\n"), ("# coding: latin-1\n", "latin-1", "\n"), ("", "utf-8", "\r")],
)
def test_a_file_is_read_as_python_reads_it(start, encoding, newline, tmp_path):
    source = DIP.replace("enter_long()", "enter_long('café')")
    (tmp_path / "plain.py").write_text(source, "utf-8")
    (tmp_path / "other.py").write_text(start + source, encoding, newline=newline)
    assert shown(tmp_path / "other.py") == shown(tmp_path / "plain.py")


def test_text_stays_text(data):
    text = 'a"); } */ \\ ??/ {0} %s é'

    class Odd(lockstep.Strategy):
        name = "odd"
        __doc__ = text
        mode = lockstep.Choice(text, [text, "plain"])

        def on_candle(self, candle, position, orders):
            orders.enter_long(self.mode)
            orders.exit(text + "\n#error")
            orders.trace(text, 7)

    result = lockstep.backtest(Odd, data)
    assert (result.trades.entry_tag[0], result.trades.exit_tag[0]) == (text, text + "\n#error")
    assert (result.traces[text] == 7).all()


def test_without_python_the_way_out_is_named(tmp_path):
    (tmp_path / "my.py").write_text(DIP)
    done = program("strategy", "show", tmp_path / "my.py", PATH="")
    assert done.returncode == 2
    assert "there is no python3 on PATH" in done.stderr


def test_the_daemon_takes_a_python_file(dip, tmp_path):
    shutil.copy(dip, tmp_path / "my.py")
    (tmp_path / "paper.toml").write_text(
        '[market]\npairs = ["ABC/USDT"]\ntimeframe = "1h"\n'
        '[strategy]\nname = "my.py"\nparams = { period = 20 }\n'
    )
    checked = program("check", "--config", tmp_path / "paper.toml")
    assert checked.returncode == 0, checked.stderr
    random_candles(600).to_csv(tmp_path / "ABC_USDT-1h.csv")
    given = ("--strategy", tmp_path / "my.py", "--data", tmp_path / "ABC_USDT-1h.csv")
    how = ("--speed", "max", "--exit-when-done", "--listen", "127.0.0.1:0")
    done = program("demo", *given, *how, "--paper-fills", "candle")
    assert done.returncode == 0, done.stderr
    count = len(lockstep.backtest(dip, tmp_path / "ABC_USDT-1h.csv").trades)
    assert count > 3
    assert f"{count} matched ({count} identical), 0 live only, 0 backtest only" in done.stdout
