import os
import subprocess

import h5py
import numpy as np
import pandas as pd
import pytest
import zarr
from conftest import cli

import lockstep


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_exact=True, check_freq=False)


@pytest.mark.parametrize("suffix", ["zarr", "h5", "parquet", "feather", "csv", "csv.gz"])
def test_candles_and_trials_come_back_as_they_were_written(frame, tmp_path, suffix):
    file = tmp_path / f"ABC_USDT-1h.{suffix}"
    lockstep.write_candles(frame[:10], file)
    lockstep.write_candles({"ABC/USDT": frame}, file)
    assert_same(lockstep.read_candles(file), frame)
    assert lockstep.read_candles(file).attrs == {"pair": "ABC/USDT", "timeframe": "1h"}

    study = lockstep.optimize(
        "ema_cross",
        frame,
        trials=64,
        objective="total_return / max_drawdown",
        constraint="sharpe > -2",
    )
    assert study.trials.failure.nunique() > 1
    lockstep.write_trials(study.trials, tmp_path / f"trials.{suffix}")
    assert_same(lockstep.read_trials(tmp_path / f"trials.{suffix}"), study.trials)
    assert len(list(tmp_path.iterdir())) == 2


def test_zarr_and_hdf5_are_plain_to_their_own_libraries(frame, tmp_path):
    lockstep.write_candles(frame, tmp_path / "a.zarr")
    assert list(zarr.open_group(tmp_path / "a.zarr")["close"][:]) == list(frame.close)
    with h5py.File(tmp_path / "EURUSD.h5", "w") as file:
        file["time"] = range(len(frame))
        file["time"].attrs["units"] = np.bytes_("hours since 2024-01-01T00:00:00Z")
        for name in frame:
            file[name.upper()] = frame[name].to_numpy()
    assert_same(lockstep.read_candles(tmp_path / "EURUSD.h5"), frame)


def test_a_folder_of_something_else_is_not_written_over(frame, tmp_path):
    (tmp_path / "mine.zarr").mkdir()
    (tmp_path / "mine.zarr/notes").write_text("keep")
    with pytest.raises(lockstep.InputError, match="did not write"):
        lockstep.write_candles(frame, tmp_path / "mine.zarr")
    assert (tmp_path / "mine.zarr/notes").read_text() == "keep"


@pytest.mark.parametrize("kind", ["feather", "parquet"])
def test_the_program_and_pandas_read_each_others_arrow_files(frame, csv, tmp_path, kind):
    file = tmp_path / f"a.{kind}"
    cli("data", "export", csv, "--out", file)
    assert_same(getattr(pd, f"read_{kind}")(file), frame.reset_index(names="date"))

    digest = cli("backtest", "--data", csv)["digest"]
    in_tokyo = frame.tz_convert("Asia/Tokyo")
    for table, flags in [
        (in_tokyo.set_axis(in_tokyo.index.as_unit("ns").rename(None)), []),
        (in_tokyo.tz_localize(None).reset_index(), ["--timezone", "Asia/Tokyo"]),
        (frame.reset_index().astype(str).assign(symbol=pd.Categorical(["A"] * len(frame))), []),
    ]:
        getattr(table, f"to_{kind}")(file)
        assert cli("backtest", "--data", file, *flags)["digest"] == digest

    file.write_bytes(file.read_bytes()[:-100])
    done = subprocess.run(
        [os.environ["LOCKSTEP_PROGRAM"], "data", "show", file], capture_output=True
    )
    assert (done.returncode, b"Arrow cannot read it" in done.stderr) == (2, True)
    with pytest.raises(lockstep.InputError, match="Arrow cannot read it"):
        lockstep.read_candles(file)


@pytest.mark.parametrize(("timeframe", "rule"), [("4h", "4h"), ("1d", "1D"), ("1w", "W-MON")])
def test_the_store_resamples_as_pandas_does(frame, csv, timeframe, rule):
    cli("data", "import", csv)
    found = lockstep.read_candles(pairs="ABC/USDT", timeframe=timeframe)
    how = {"open": "first", "high": "max", "low": "min", "close": "last", "volume": "sum"}
    grouped = frame.resample(rule, closed="left", label="left")
    whole = grouped.agg(how)[grouped.size() == grouped.size().max()]
    pd.testing.assert_frame_equal(found, whole, check_freq=False, rtol=1e-12)


@pytest.mark.parametrize("suffix", ["zarr", "h5"])
def test_candles_are_not_lost_to_another_output(frame, tmp_path, suffix):
    file = tmp_path / f"a.{suffix}"
    lockstep.write_candles(frame, file)
    with pytest.raises(lockstep.InputError, match="did not write as trials"):
        lockstep.write_trials(pd.DataFrame({"fast": [1]}), file)
    with pytest.raises(lockstep.InputError, match="`trades` cannot be"):
        lockstep.backtest("ema_cross", file, trades=file)
    assert_same(lockstep.read_candles(file), frame)


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York"])
def test_a_frame_of_days_keeps_its_dates(zone):
    days = pd.date_range("2024-03-08", periods=4, tz=zone)
    daily = pd.DataFrame(dict.fromkeys(["open", "high", "low", "close"], 8.0), index=days)
    found = lockstep.read_candles(daily.assign(net=2.0), layout="adj_close=net", adjusted=True)
    assert list(found.index) == list(pd.date_range("2024-03-08", periods=4, tz="UTC"))
    assert list(found["high"]) == [2.0] * 4


def test_candles_are_not_written_over_their_source(csv):
    before = csv.read_bytes()
    with pytest.raises(lockstep.InputError, match="also an input"):
        lockstep.write_candles(csv, csv.parent / "." / csv.name)
    assert csv.read_bytes() == before
