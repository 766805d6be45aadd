"""Holds the signals and trades of freqtrade files against those of real freqtrade."""

import json

import pandas as pd
import pytest
from conftest import cli
from freqtrade_files.cases import (
    CASES,
    EXPECTED,
    LEADER,
    PAIR,
    SIGNALS,
    STRATEGIES,
    row_of,
    write_candles,
)

# freqtrade's stake of 100 does not include the fee.
TERMS = ["--slippage", 0, "--cash", 1_000_000, "--stake", 100.1]
REASONS = {
    "signal": "exit_signal",
    "end_of_data": "force_exit",
    "target": "roi",
    "stop": "stop_loss",
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_candles(tmp_path_factory.mktemp("candles"))


def words_for(case, files):
    settings = [f"{name}={json.dumps(value)}" for name, value in case.settings.items()]
    words = ["--strategy", f"{STRATEGIES / case.file}.py:{','.join([case.name, *settings])}"]
    words += ["--data", files[PAIR], *TERMS]
    words += ["--watch", files[LEADER]] if case.file == "informed" else []
    words += ["--timeframe", "5m"] if case.has_detail else []
    for name, value in case.params.items():
        words += ["--set", f"{name}={str(value).lower()}"]
    return words


def backtest(case, files, folder):
    """The result, the traces, and the trades in the form of the fixtures."""
    outputs = ["--traces", folder / "traces.csv", "--trades", folder / "trades.csv"]
    result = cli("backtest", *words_for(case, files), *outputs)
    trades = [
        (
            *(row_of(trade.entry_time), row_of(trade.exit_time), trade.side, trade.entry_tag),
            trade.exit_tag or REASONS.get(trade.exit_reason, trade.exit_reason),
            trade.profit,
        )
        for trade in pd.read_csv(folder / "trades.csv", keep_default_na=False).itertuples()
    ]
    return result, pd.read_csv(folder / "traces.csv"), trades


def expected(name):
    signals, *lines = (EXPECTED / f"{name}.txt").read_text().splitlines()
    rows = [line.replace("trailing_", "").split(",") for line in lines]
    return signals, [(int(a), int(b), *words, float(profit)) for a, b, *words, profit in rows]


def times_of(trades):
    return [trade[:-1] for trade in trades]


def profits_of(trades):
    """freqtrade ends a last open trade at the last open, and Lockstep at the last close."""
    return [trade[-1] for trade in trades if trade[-2] != "force_exit"]


@pytest.mark.parametrize("name", [name for name in CASES if name not in ("timed", "priced")])
def test_signals_and_trades_are_those_of_freqtrade(name, files, tmp_path):
    _, traces, trades = backtest(CASES[name], files, tmp_path)
    right_signals, right_trades = expected(name)

    # A long candle's signals show in the last of its parts.
    parts = len(traces) // len(right_signals)
    signals = traces[SIGNALS].to_numpy(int)[parts - 1 :: parts] @ [1, 2, 4, 8]
    assert "".join(f"{one:x}" for one in signals) == right_signals
    assert times_of(trades) == times_of(right_trades)

    pairs = zip(profits_of(trades), profits_of(right_trades), strict=True)
    differences = [ours - right for ours, right in pairs if abs(ours - right) > 2e-4]
    # Once, the target is let in again when the price is past it. freqtrade fills at the target.
    assert differences == ([pytest.approx(0.4514, abs=1e-4)] if name == "patient" else [])


def test_a_stop_that_needs_the_high_is_set_a_candle_later(files, tmp_path):
    result, _, trades = backtest(CASES["timed"], files, tmp_path)
    pairs = list(zip(trades, expected("timed")[1], strict=True))
    later = [(ours, right) for ours, right in pairs if ours[:-1] != right[:-1]]
    assert 0 < len(later) < len(pairs) / 8
    for ours, right in later:
        assert (ours[0], right[-2]) == (right[0], "stop_loss")
        assert ours[1] > right[1]
    assert "the stop moves at each close" in json.dumps(result)


def test_a_limit_entry_dates_from_its_fill(files, tmp_path):
    _, _, trades = backtest(CASES["priced"], files, tmp_path)
    pairs = list(zip(trades, expected("priced")[1], strict=True))
    assert {ours[0] - right[0] for ours, right in pairs} == {0, 1}
    for ours, right in pairs:
        # freqtrade's ROI table runs from the order, so it may take a later step sooner.
        if ours[0] == right[0] or right[-2] != "roi":
            assert ours[1:-1] == right[1:-1]
            assert profits_of([ours]) == pytest.approx(profits_of([right]), abs=2e-4)


def test_a_parameter_after_the_name_equals_one_that_is_set(files, tmp_path):
    case = CASES["retuned"]
    trades = backtest(case._replace(settings=case.params, params={}), files, tmp_path)[2]
    assert times_of(trades) == times_of(expected("retuned")[1])


def test_a_sweep_gives_each_set_the_trades_of_freqtrade_on_scalar_and_simd(files, tmp_path):
    grids = ["buy_fast=6:9", "trigger=cross,dip", "buy_guarded=false,true"]
    words = [*words_for(CASES["tuned"], files), *(w for grid in grids for w in ("--grid", grid))]
    for backend in ("scalar", "simd"):
        cli("sweep", *words, "--backend", backend, "--out", tmp_path / f"{backend}.csv")
    assert (tmp_path / "scalar.csv").read_text() == (tmp_path / "simd.csv").read_text()
    counts = pd.read_csv(tmp_path / "simd.csv").set_index(["buy_fast", "trigger", "buy_guarded"])
    assert counts["trades"][6, "cross", True] == len(expected("tuned")[1])
    assert counts["trades"][9, "dip", False] == len(expected("retuned")[1])


def test_detail_trades_on_the_finer_candles_and_can_be_rerun(files, tmp_path):
    fine = pd.read_csv(files[PAIR])
    merges = {"timestamp": "first", "open": "first", "high": "max", "low": "min", "close": "last"}
    coarse = tmp_path / "ABC_USDT-15m.csv"
    fine.groupby(fine.index // 3).agg(merges | {"volume": "sum"}).to_csv(coarse, index=False)
    words = words_for(CASES["trailing"]._replace(has_detail=False), {PAIR: coarse})

    def exits(*more):
        result = cli("backtest", *words, *more, "--trades", tmp_path / "trades.csv")
        (tmp_path / "result.json").write_text(json.dumps(result))
        return list(map(row_of, pd.read_csv(tmp_path / "trades.csv")["exit_time"]))

    right = [trade[1] for trade in expected("trailing")[1]]
    assert exits() != right
    partial = tmp_path / "partial" / files[PAIR].name
    partial.parent.mkdir()
    fine[300:].to_csv(partial, index=False)
    said = cli("backtest", *words, "--detail", partial)["warnings"]
    assert any("only decide the order of fills" in warning for warning in said)
    assert exits("--detail", files[PAIR]) == right
    digest = json.loads((tmp_path / "result.json").read_text())["digest"]
    assert cli("rerun", tmp_path / "result.json")["digest"] == digest
