import logging
import os
import re
import signal
import subprocess
import threading

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import cli, random_candles

import lockstep
from lockstep import _native


def as_array(frame):
    return np.column_stack([frame.index.as_unit("ms").asi8, frame.to_numpy()])


SHAPES = {
    "index": lambda frame: frame,
    "column": lambda frame: frame.reset_index().rename(columns=str.title).iloc[:, ::-1],
    "nanoseconds": lambda frame: frame.set_axis(frame.index.as_unit("ns").asi8),
    "another zone": lambda frame: frame.tz_convert("Asia/Kolkata"),
    "text": lambda frame: frame.reset_index().astype(str),
    "newest first": lambda frame: frame.iloc[::-1],
    "array": as_array,
    "records": lambda frame: frame.tz_localize(None).to_records(),
    "columns": lambda frame: frame.reset_index().to_dict("list"),
    "arrow": lambda frame: pa.table(frame.reset_index()),
    "by pair": lambda frame: {"ABC/USDT": frame},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_candles_in_any_shape_give_the_programs_digest(frame, csv, shape):
    expected = cli(
        "backtest", "--data", csv, "--set", "fast=8", "--fee", "0.002", "--to", "2024-04-01"
    )
    result = lockstep.backtest(
        "ema_cross",
        SHAPES[shape](frame),
        params={"fast": 8},
        fee=0.002,
        end=pd.Timestamp("2024-04-01"),
    )
    assert result.digest == expected["digest"]
    assert result.metrics == expected["metrics"]


@pytest.mark.parametrize("command", ["backtest", "sweep", "montecarlo", "optimize", "walkforward"])
def test_each_flag_is_a_keyword_that_the_help_lists(command):
    text = subprocess.check_output([os.environ["LOCKSTEP_PROGRAM"], command, "--help"], text=True)
    flags = {name.replace("-", "_") for name in re.findall(r"^  --([a-z-]+)", text, re.MULTILINE)}
    if command == "walkforward":
        flags -= {"policy", "trades"}
    assert set(_native.keywords[command]) == flags - {"json", "config", "field", "from", "to"} | {
        "start",
        "end",
    }
    assert "max_open: Most positions" in getattr(lockstep, command).__doc__


def test_each_stored_account_option_is_set_by_its_keyword(frame):
    usual = lockstep.backtest("ema_cross", frame[:50], leverage=2, stop_slippage=0).json["terms"]
    for name, value in usual.items():
        step = 1 if isinstance(value, int) else 0.03
        other = not value if isinstance(value, bool) else value + step
        result = lockstep.backtest("ema_cross", frame[:50], **usual | {name: other})
        assert result.json["manifest"]["terms"] == usual | {name: other}


def test_the_environment_chooses_a_back_end_unless_a_keyword_does(frame, monkeypatch):
    monkeypatch.setenv("LOCKSTEP_BACKEND", "abacus")
    assert lockstep.backtest("ema_cross", frame, backend="scalar").backend["name"] == "scalar"
    with pytest.raises(lockstep.InputError, match="`backend` or LOCKSTEP_BACKEND: 'abacus'"):
        lockstep.backtest("ema_cross", frame)


def test_trades_and_equity_add_up(frame):
    result = lockstep.backtest("ema_cross", {"NA/USD": frame, "B/USD": random_candles(3000, 2)})
    assert set(result.trades.pair) == {"NA/USD", "B/USD"}
    assert len(result.trades) == result.metrics["trades"]
    assert result.equity.index.equals(frame.index)
    assert result.equity.iloc[-1] == pytest.approx(10_000 + result.trades.profit.sum())
    own = result.trades[result.trades.pair == "NA/USD"]
    assert own.entry_price.to_numpy() == pytest.approx(
        frame.open[own.entry_time].to_numpy() * 1.0005
    )
    assert result.lookahead_checked


def test_a_backtest_without_trades_has_the_same_columns(frame):
    empty = lockstep.backtest("ema_cross", frame[:5])
    assert empty.trades.empty
    assert empty.trades.dtypes.equals(lockstep.backtest("ema_cross", frame).trades.dtypes)
    assert np.isnan(empty.metrics["win_rate"])


def test_a_sweep_and_a_batch_give_the_programs_table(frame, csv, tmp_path):
    grid = ("--grid", "fast=5:20:5", "stop=0:0.02:0.01")
    expected = cli("sweep", "--data", csv, *grid, "--out", tmp_path / "sweep.csv")
    result = lockstep.sweep("ema_cross", frame, {"fast": range(5, 21, 5), "stop": "0:0.02:0.01"})
    assert result.digest == expected["digest"]
    assert result.best_params == expected["best"]["params"]
    table = pd.read_csv(tmp_path / "sweep.csv")
    pd.testing.assert_frame_equal(result.table, table, check_dtype=False, check_exact=True)

    assert lockstep.evaluate("ema_cross", csv, table[["stop", "fast"]]).digest == expected["digest"]
    backtester = lockstep.Backtester("ema_cross", frame, {"fast": 5})
    batch = backtester.evaluate([{}, {"fast": 20, "stop": 0.02}]).table
    assert list(batch.final_equity) == list(table.final_equity.iloc[[0, -1]])


def test_monte_carlo_gives_the_programs_digest(frame, csv):
    result = lockstep.montecarlo("ema_cross", frame, paths=50, seed=3)
    assert result.digest == cli("montecarlo", "--data", csv, "--paths", 50, "--seed", 3)["digest"]
    assert result.paths.total_return.median() == pytest.approx(
        result.json["percentiles"]["50"]["total_return"]
    )


def test_a_users_header_gives_the_programs_digest(frame, csv, header):
    expected = cli("backtest", "--data", csv, "--strategy", header)
    assert expected["metrics"]["trades"] > 0
    assert lockstep.backtest(header, frame).digest == expected["digest"]


def test_signals_fill_at_the_next_open_and_are_labelled(frame, tmp_path):
    entries, exits, shorts = np.zeros((3, len(frame)), bool)
    entries[10] = exits[20] = shorts[30] = exits[35] = True
    result = lockstep.backtest_signals(
        frame,
        entries,
        exits,
        short_entries=shorts,
        short_exits=frame.index == frame.index[40],
        report=tmp_path / "r.html",
    )
    assert list(result.trades.side) == ["long", "short"]
    assert list(result.trades.exit_time) == list(frame.index[[21, 41]])
    assert list(result.trades.entry_price) == pytest.approx(
        [frame.open.iloc[11] * 1.0005, frame.open.iloc[31] * 0.9995]
    )
    assert not result.lookahead_checked
    assert "UNCHECKED" in repr(result)
    assert "UNCHECKED" in (tmp_path / "r.html").read_text()


def test_a_strategys_own_signals_give_its_digest(frame, tmp_path):
    own = lockstep.backtest("ema_cross", frame, {"stop": 0.005}, traces=tmp_path / "traces.csv")
    traces = pd.read_csv(tmp_path / "traces.csv")
    gap = (traces.fast - traces.slow).to_numpy()
    before = np.r_[np.nan, gap[:-1]]
    result = lockstep.backtest_signals(
        frame, (gap > 0) & (before <= 0), (gap < 0) & (before >= 0), stop=0.005
    )
    assert "stop" in set(own.trades.exit_reason)
    assert result.digest == own.digest


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: lockstep.backtest("ema_cros", f), "did you mean 'ema_cross'"),
        (lambda f: lockstep.backtest("ema_cross", f, {"fast": 2.5}), "fast"),
        (lambda f: lockstep.backtest("ema_cross", f, max_opne=1), "did you mean `max_open`"),
        (lambda f: lockstep.backtest("ema_cross", f, config="a.toml"), "program with --config"),
        (lambda f: lockstep.backtest("ema_cross", f, start="soon"), "^`start`: 'soon' is not"),
        (lambda f: lockstep.backtest("ema_cross", f, end="at --noon"), "^`end`: 'at --noon'"),
        (lambda f: lockstep.backtest("ema_cross", f, fee=[0, 1]), "`fee` takes one value"),
        (lambda f: lockstep.backtest("ema_cross", f, long_only="no"), "True or False"),
        (lambda f: lockstep.backtest("ema_cross", f, fee=False), "is not a number"),
        (lambda f: lockstep.sweep("ema_cross", f, {}), "`grid` is required"),
        (lambda f: lockstep.backtest("ema_cross", f.drop(columns="low")), "name one low"),
        (lambda f: lockstep.backtest("ema_cross", f.reset_index(drop=True)), "name one timestamp"),
        (
            lambda f: lockstep.backtest("ema_cross", f.assign(low=np.nan)),
            "row 1: low is nan.*`layout`",
        ),
        (lambda f: lockstep.backtest("ema_cross", f[:0]), "no candles"),
        (lambda f: lockstep.backtest("ema_cross", 7), "is no candles"),
        (lambda f: lockstep.backtest("ema_cross", as_array(f).astype("f4")), "float64"),
        (lambda f: lockstep.backtest("ema_cross"), "`data` is required"),
        (lambda f: lockstep.evaluate("ema_cross", f, {"fast": [np.nan]}), "fast"),
        (lambda f: lockstep.evaluate("ema_cross", f, []), "empty"),
        (lambda f: lockstep.backtest_signals(f, (f.close > 0).shift()), "only True and False"),
        (lambda f: lockstep.backtest_signals(f, (f.close > 0)[::-1]), "another index"),
        (lambda f: lockstep.backtest_signals(f[::-1], np.ones(len(f))), "go by row"),
    ],
)
def test_a_mistake_is_named(frame, call, message):
    with pytest.raises(lockstep.InputError, match=message):
        call(frame)


def test_what_is_assumed_is_logged(frame, caplog):
    with caplog.at_level(logging.WARNING, "lockstep"):
        lockstep.backtest("ema_cross", frame.tz_localize(None))
    assert "read as UTC; `timezone` changes that" in caplog.text


def test_other_threads_run_beside_a_sweep_and_ctrl_c_stops_it():
    """Left alone, the sweep would outlast the test's time limit many times over."""
    backtester = lockstep.Backtester(
        "ema_cross", random_candles(1_000_000, step="1min"), backend="scalar"
    )
    sets = {"fast": np.full(1_000_000, 5)}
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        backtester.evaluate(sets)
    assert len(backtester.evaluate({"fast": [5]}).table) == 1
