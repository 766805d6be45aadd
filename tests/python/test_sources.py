"""Frames as `columns`, `watch` and `detail`, held against the program's reading of files."""

import os
import subprocess

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import READER, cli, random_candles

import lockstep

PAIRS = ("A/USDT", "B/USDT")


def random_columns(times, seed):
    random = np.random.default_rng(seed)
    score = np.where(random.random(len(times)) < 0.2, np.nan, random.normal(size=len(times)))
    return pd.DataFrame({"score": score, "allowed": random.random(len(times)) < 0.8}, times)


@pytest.fixture
def market():
    return {pair: random_candles(400, seed) for seed, pair in enumerate(PAIRS)}


@pytest.fixture
def lead():
    return random_candles(400, 9)


@pytest.fixture
def columns(lead):
    return random_columns(lead.index[::3] + pd.Timedelta("20min"), 1)


def program(folder, market, lead, columns):
    files = [folder / f"{pair.replace('/', '_')}.csv" for pair in (*market, "LEAD/USDT")]
    for file, candles in zip(files, (*market.values(), lead), strict=True):
        candles.to_csv(file)
    columns.astype({"allowed": int}).to_csv(folder / "columns.csv")
    inputs = ("--data", *files[:-1], "--watch", files[-1], "--columns", folder / "columns.csv")
    found = cli("backtest", "--strategy", READER, *inputs)
    assert found["metrics"]["trades"] > 10
    return found


def test_columns_of_all_pairs_give_the_programs_digest(market, lead, columns, tmp_path):
    expected = program(tmp_path, market, lead, columns)["digest"]
    columns[["score"]].to_csv(tmp_path / "score.csv")
    shapes = {
        "frame": columns,
        "another zone": columns.tz_convert("Asia/Kolkata"),
        "newest first": columns[::-1],
        "text": columns.astype(float).reset_index().astype(str),
        "arrow": pa.table(columns.reset_index()),
        "lists": columns.reset_index().to_dict("list"),
        "series": [columns.score, columns.allowed],
        "by name": {"score": columns.score.rename("other"), "allowed": columns.allowed},
        "beside a file": [tmp_path / "score.csv", columns.allowed],
    }
    for shape, given in shapes.items():
        result = lockstep.backtest(READER, market, watch={"LEAD/USDT": lead}, columns=given)
        assert result.digest == expected, shape
        assert not result.lookahead_checked


def test_columns_by_pair_give_the_programs_digest(market, lead, columns, tmp_path):
    by_pair = {pair: random_columns(columns.index, seed) for seed, pair in enumerate(PAIRS)}
    long = pd.concat(by_pair, names=["pair"])
    expected = program(tmp_path, market, lead, long)["digest"]
    shapes = {
        "by pair": by_pair,
        "index": long,
        "column": long.reset_index("pair"),
        "wide": {name: long[name].unstack("pair") for name in long},
        "series": [{pair: by_pair[pair][name] for pair in PAIRS} for name in long],
    }
    lead.attrs["pair"] = "LEAD/USDT"
    for shape, given in shapes.items():
        assert lockstep.backtest(READER, market, watch=lead, columns=given).digest == expected, (
            shape
        )
    swept = lockstep.evaluate(READER, market, [{}], watch=[lead], columns=by_pair)
    assert swept.best_metrics == program(tmp_path, market, lead, long)["metrics"]


def test_a_value_at_its_own_midnight_belongs_to_that_date(tmp_path):
    def in_tokyo(frame):
        return frame.tz_localize(None).tz_localize("Asia/Tokyo")

    market, lead = {"A/USDT": random_candles(200, step="1D")}, random_candles(200, 9, "1D")
    columns = in_tokyo(random_columns(lead.index, 1))
    result = lockstep.backtest(READER, market, watch={"LEAD/USDT": lead}, columns=columns)
    assert result.digest == program(tmp_path, market, lead, columns)["digest"]
    np.testing.assert_array_equal(result.traces.score, columns.score.ffill())
    np.testing.assert_array_equal(result.traces.trace_close, lead.close)


def test_finer_candles_give_the_programs_digest(tmp_path):
    fine = random_candles(2400, step="5min")
    fine.to_csv(tmp_path / "A_USDT-5m.csv")
    coarse = lockstep.read_candles(tmp_path / "A_USDT-5m.csv", timeframe="1h")
    params = {"fast": 2, "slow": 3, "stop": 0.002, "target": 0.002}
    sets = [f"{name}={value}" for name, value in params.items()]
    files = ("--data", tmp_path / "A_USDT-5m.csv", "--detail", tmp_path / "A_USDT-5m.csv")
    expected = cli("backtest", *files, "--timeframe", "1h", "--set", *sets)["digest"]
    assert lockstep.backtest("ema_cross", coarse, params, detail=fine).digest == expected
    assert lockstep.backtest("ema_cross", coarse, params).digest != expected
    with pytest.raises(lockstep.InputError, match="random paths have no finer candles"):
        lockstep.montecarlo("ema_cross", coarse, detail=fine)


def test_a_study_knows_its_frames(market, lead, columns, tmp_path):
    file = tmp_path / "A_USDT-1h.csv"
    market["A/USDT"].to_csv(file)

    def search(trials, lead, columns):
        frames = {"watch": {"LEAD/USDT": lead}, "columns": columns}
        study = tmp_path / "study.db"
        return lockstep.optimize(
            READER, file, study=study, trials=trials, resume=trials > 8, **frames
        )

    search(8, lead, columns)
    with pytest.raises(lockstep.InputError, match=r"columns <frame .*> has changed"):
        search(16, lead, columns.assign(score=columns.score + 1e-12))
    with pytest.raises(lockstep.InputError, match="watch <frame LEAD_USDT> has changed"):
        search(16, lead.assign(volume=1), columns)
    assert len(search(16, lead.copy(), columns.copy()).trials) == 16
    words = ["optimize", "--study", tmp_path / "study.db", "--resume", "--trials", "24"]
    refused = subprocess.run([os.environ["LOCKSTEP_PROGRAM"], *words], capture_output=True)
    assert (refused.returncode, b"a frame in Python" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("keyword", "change", "message"),
    [
        ("columns", lambda c: c.reset_index(drop=True), "`columns`: the frame has no times"),
        ("columns", lambda c: c.add_prefix("x"), "no column of the strategy.*score, allowed"),
        ("columns", lambda c: c.score.rename(None), "name the Series after one of score, allowed"),
        ("columns", lambda c: c.score.to_numpy(), "`columns` cannot be a ndarray"),
        ("columns", lambda c: c.score, "allowed"),
        ("columns", lambda c: c.assign(score=np.inf), "row 1: score is inf"),
        ("columns", lambda c: c.assign(score="high"), "row 1: score 'high'"),
        ("columns", lambda c: [c, -c.score], "score has two values for 2024-01-01"),
        ("columns", lambda c: {"A/USDT": c.assign(pair="B/USDT")}, "of A/USDT: row 1: its pair"),
        ("watch", lambda w: w["LEAD/USDT"], "`watch` does not say whose candles"),
        ("watch", lambda w: {"LEAD/USDT": w["LEAD/USDT"].close}, "`watch`: a Series is no candles"),
        ("watch", lambda w: {"LEAD/USDT": w["LEAD/USDT"][::2]}, "LEAD/USDT has 2h candles"),
        ("watch", lambda w: {"LAED/USDT": w["LEAD/USDT"]}, "no LAED/USDT among its other_pairs"),
    ],
)
def test_a_mistake_is_named(market, lead, columns, keyword, change, message):
    frames = {"watch": {"LEAD/USDT": lead}, "columns": columns}
    with pytest.raises(lockstep.InputError, match=message):
        lockstep.backtest(READER, market, **frames | {keyword: change(frames[keyword])})


def test_zarr_and_hdf5_are_read_as_frames(market, lead, columns, tmp_path):
    expected = program(tmp_path, market, lead, columns)["digest"]
    files = {"watch": tmp_path / "LEAD_USDT-1h.zarr", "columns": tmp_path / "columns.h5"}
    lockstep.write_candles({"LEAD/USDT": lead}, files["watch"])
    lockstep.write_trials(columns.reset_index(), files["columns"])
    assert lockstep.backtest(READER, market, **files).digest == expected


def test_a_series_needs_no_name_for_a_strategy_of_one_column(frame, csv, tmp_path):
    scored = READER.parents[1] / "strategies" / "scored.hpp"
    score = random_columns(frame.index, 1).score
    score.to_csv(tmp_path / "score.csv")
    expected = cli(
        "backtest", "--strategy", scored, "--data", csv, "--columns", tmp_path / "score.csv"
    )
    assert expected["metrics"]["trades"] > 0
    assert lockstep.backtest(scored, frame, columns=score.rename(None)).digest == expected["digest"]
