"""What a strategy in Python shares between parameter sets, and that no result shows it."""

import itertools
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from conftest import DECLARED, cli, random_candles

import lockstep

SHARING = DECLARED.parent / "python" / "sharing.py"
FRAME = random_candles(1500)
# After some of these gaps, one candle closes two longer ones.
GAPPED = FRAME[(np.random.default_rng(3).random(len(FRAME)) > 0.3) | (np.arange(len(FRAME)) == 0)]


class Header:
    def __init__(self, strategy):
        words = [os.environ["LOCKSTEP_PROGRAM"], "strategy", "show", strategy]
        text = subprocess.check_output(words, text=True)
        series = re.compile(r"\n  struct (?:Fixed|Keyed\d+) \{.*?\n  \};", re.DOTALL)
        by_key = {" ".join(re.findall(r"& p_(\w+)", one)): one for one in series.findall(text)}
        self.exports = {
            key: re.findall(r"(\w+) v\d+", re.search(r"Value \{(.*?)\};", one, re.DOTALL)[1])
            for key, one in by_key.items()
        }
        self.indicators = {
            key: sorted(re.findall(r"(\w+)<.*> indicator\d+;", one))
            for key, one in {**by_key, "on_candle": series.sub("", text)}.items()
        }
        self.on_candle = text[text.index("void on_candle") :]


def trades_of(enters, exits):
    is_open, count = False, 0
    for enter, leave in zip(enters[:-1], exits[:-1], strict=True):
        count += enter and not is_open
        is_open = not leave if is_open else enter
    return count


def assert_trades(name, frame, grid, signals):
    sets = itertools.product(*grid.values())
    expected = {values: trades_of(*map(list, signals(*values))) for values in sets}
    assert len(set(expected.values())) > 5
    digests = set()
    for backend in ("scalar", "simd"):
        swept = lockstep.sweep(f"{SHARING}:{name}", {"ABC/USDT": frame}, grid, backend=backend)
        assert swept.table.set_index([*grid])["trades"].to_dict() == expected
        digests.add(swept.digest)
    assert len(digests) == 1


def test_what_is_fixed_is_one_series_and_its_conditions_one_branch():
    header = Header(f"{SHARING}:Thresholds")
    assert header.indicators == {"": ["Rsi", "Sma"], "on_candle": []}
    assert header.exports == {"": ["double", "bool"]}
    assert len(set(re.findall(r"if \(v\d+\)", header.on_candle))) == 1
    assert re.search(r"if \(v\d+\) orders.enter_long", header.on_candle)


def test_each_period_is_a_key_and_a_threshold_is_none():
    header = Header(f"{SHARING}:Periods")
    assert header.indicators == {
        "fast": ["Lowest", "Sma"],
        "slow": ["Sma"],
        "on_candle": ["Cross", "Sma"],
    }
    assert header.exports == {"fast": ["Real", "Real"], "slow": ["Real"]}


def test_only_a_light_ancestry_is_computed_again():
    assert Header(f"{SHARING}:Ancestors").indicators == {
        "": ["Adx", "Mfi", "Rsi"],
        "light": ["Ema", "Rsi"],
        "on_candle": ["Sma"],
    }


def test_little_work_gets_no_series():
    assert not Header(f"{SHARING}:Bare").exports


def test_a_freqtrade_file_needs_no_loop_over_its_own_candles():
    header = Header(DECLARED.parent / "freqtrade" / "tuned.py")
    assert header.indicators["on_candle"] == ["RoiTable"]
    assert "for (" not in header.on_candle


def test_an_indicator_that_is_found_needless_still_counts_for_the_warm_up():
    result = lockstep.backtest(f"{SHARING}:Needless", FRAME[:50])
    assert "needs 300 to warm up" in " ".join(result.json["warnings"])


def test_swept_periods_trade_as_pandas_says():
    def signals(fast_period, slow_period, margin):
        fast, slow = (FRAME.close.rolling(period).mean() for period in (fast_period, slow_period))
        crosses = (fast > slow) & (fast <= slow).shift(fill_value=False)
        stays = (fast > slow * margin).rolling(4).sum() == 4
        return crosses | stays, FRAME.close < FRAME.low.rolling(fast_period).min().shift()

    grid = {"fast": [3, 4, 5, 8, 9], "slow": [17, 23, 40], "margin": [0.999, 1.001, 1.004]}
    assert_trades("Periods", FRAME, grid, signals)


def closed(hours):
    """The longer candles' volumes, by the row of GAPPED at which each is known to have closed."""
    volume = GAPPED.volume.groupby(GAPPED.index.floor(f"{hours}h")).sum()
    return volume.set_axis(GAPPED.index.searchsorted(volume.index + pd.Timedelta(hours - 1, "h")))


def latest(values):
    return values[~values.index.duplicated("last")].reindex(range(len(GAPPED)), method="ffill")


def timeframes(period, level):
    long = closed(2)
    starts = GAPPED.index.floor("2h").unique()
    # A longer candle is known with its second half or, if that is missing, with the next half.
    longer = long.set_axis(starts).groupby(starts.floor("4h")).sum()
    halves = starts.searchsorted(longer.index + pd.Timedelta("2h"))
    longer = longer.set_axis(np.r_[long.index, len(GAPPED)][halves])
    assert long.index.has_duplicates
    assert longer.index.has_duplicates
    average = long.rolling(period).mean()
    columns = {
        "average": average,
        "busy": (average > level).rolling(2).mean(),
        "busier": (longer.rolling(period).mean() > 2 * level).rolling(2).mean(),
        "is_calm": (long <= level) * 1.0,
        "capped": long.clip(upper=level),
    }
    return pd.DataFrame({name: latest(one) for name, one in columns.items()}).fillna({"is_calm": 0})


def test_series_hand_over_every_closed_candle_of_nested_timeframes():
    assert Header(f"{SHARING}:Timeframes").indicators["period"] == ["Sma", "Sma"]
    traces = lockstep.backtest(f"{SHARING}:Timeframes", {"ABC/USDT": GAPPED}, {"level": 800}).traces
    for name, values in timeframes(3, 800).items():
        np.testing.assert_allclose(traces[name], values, 1e-9, err_msg=name)

    def signals(period, level):
        table = timeframes(period, level)
        return (table.busy > 0) & (table.busier > 0), table.is_calm == 1

    grid = {"period": [1, 2, 3, 5, 8], "level": [500, 600, 700, 800, 900]}
    assert_trades("Timeframes", GAPPED, grid, signals)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_series_pass_the_audit_for_the_gpu(tmp_path):
    file = shutil.copy(SHARING, tmp_path)
    assert cli("strategy", "build", f"{file}:Timeframes")["why_no_cuda"] is None
