"""Holds the indicators and the stand-ins for libraries against their originals, and the manual."""

import inspect
import os
import re
import subprocess
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
from indicators.markets import market_for
from indicators.traces import EXPECTED, SUITES, TOLERANCE, digest, traced_columns

from lockstep import ta
from lockstep._freqtrade.libraries import pandas_ta, qtpylib, technical_indicators
from lockstep._freqtrade.libraries.talib_formulas import FORMULAS
from lockstep._tracing import candles, graph
from lockstep._tracing.values import Value
from lockstep.strategy import Candle

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/indicators.md").read_text()
FUNCTIONS = [name for name in ta.__all__ if name.islower()]

STRATEGY = """
import freqtrade.vendor.qtpylib.indicators as qtpylib
import pandas_ta
import talib.abstract as ta
from freqtrade.strategy import IStrategy
from technical.indicators import *

class Mine(IStrategy):
    timeframe = "1h"
    stoploss = -0.1

    def populate_indicators(self, f, metadata):
        f["it"] = {}
        f["rsi"] = ta.RSI(f)
        return f

    def populate_entry_trend(self, f, metadata):
        f.loc[f["{}"] > 1, "enter_long"] = 1
        return f

    def populate_exit_trend(self, f, metadata):
        return f
"""


@pytest.mark.parametrize("suite", SUITES)
def test_columns_equal_the_originals(suite):
    rows = [line.split(",") for line in EXPECTED.read_text().splitlines()]
    expected = {name: rest for its_suite, name, *rest in rows if its_suite == suite}
    columns = traced_columns(os.environ["LOCKSTEP_PROGRAM"], suite, market_for(suite))
    assert list(columns) == list(expected)

    def differs(name):
        checksum, numbers = digest(name, columns[name])
        right_checksum, *right = map(float, expected[name])
        reach = TOLERANCE * right[0] if right else 0
        return checksum != right_checksum or numbers != pytest.approx(right, rel=0, abs=reach)

    assert list(filter(differs, columns)) == []


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        ('ichimoku(f)["chikou_span"]', "looks ahead"),
        ('f["close"].rolling(5, center=True).max()', "looks ahead"),
        ('f["close"].rolling(5, center=True).max().shift(1)', "looks ahead"),
        ("qtpylib.cci(f)", "looks ahead"),
        ('f["close"].rolling(5).kurt()', "rolling().kurt is not supported"),
        ('f["close"].rolling(3).apply(lambda x: x[x > 1][0])', "cannot be filtered"),
        ("ta.MA(f, matype=15)", "this matype is not supported"),
        ('pandas_ta.ema(f["close"], talib=False)', "only the arguments close, length, offset"),
    ],
)
def test_what_cannot_be_honoured_is_refused_only_if_it_is_used(column, reason, tmp_path):
    def show(used):
        (tmp_path / "mine.py").write_text(STRATEGY.format(column, used))
        words = [os.environ["LOCKSTEP_PROGRAM"], "strategy", "show", tmp_path / "mine.py"]
        return subprocess.run(words, capture_output=True, text=True)

    refused = show("it")
    assert refused.returncode == 2
    assert "mine.py:13: " in refused.stderr
    assert reason in refused.stderr
    assert show("rsi").returncode == 0


def row_for(name):
    """What the manual's row for a function must start with, or hold."""
    function = getattr(ta, name)
    candle = Candle(*map(Value, candles.traded()))
    parameters = inspect.signature(function).parameters
    examples = {"candle": candle, "name": "doji", "period": 5, "alpha": 0.5}
    needed = [one for one in parameters.values() if one.default is one.empty]
    result = function(*(examples.get(one.name, candle.close) for one in needed))
    value = result.close if isinstance(result, Candle) else result
    nodes = graph.reachable([(value[0] if isinstance(value, tuple) else value).node])
    cpp = next(node.detail for node in nodes if node.op == "indicator")
    shown = [
        one.name if one.default in (one.empty, None) else f"{one.name}={one.default!r}"
        for one in parameters.values()
    ]
    fields = getattr(get_type_hints(function)["return"], "_fields", ())
    equivalents = re.findall(r"\b[A-Z][A-Z_\d]+\b", function.__doc__.partition("TA-Lib:")[2])
    return f"{name}({', '.join(shown)})".replace("'", '"'), cpp, [*fields, *equivalents]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_manual_has_a_true_row(name):
    call, cpp, words = row_for(name)
    (row,) = [line for line in MANUAL.splitlines() if line.startswith(f"| `{call}` |")]
    assert re.search(rf"\| `{cpp.name}\b", row)
    assert [word for word in words if f"`{word}`" not in row] == []
    header = cpp.header.removeprefix("indicators/")
    if "/" in header and not header.startswith("detail/"):
        assert f"`{header}`" in row


def test_the_manual_lists_what_exists_and_nothing_else():
    def listed(heading):
        (row,) = [line for line in MANUAL.splitlines() if line.startswith(f"| {heading} |")]
        return sorted(re.findall(r"`(\w+)`", row.split(" | ", 1)[1]))

    assert sorted(re.findall(r"^\| `([a-z]\w*)\(.*\| `[A-Z]", MANUAL, re.MULTILINE)) == FUNCTIONS
    assert listed("Patterns") == sorted(get_args(ta.Pattern))
    assert listed("`talib`, `talib.abstract`") == sorted(n for n in FORMULAS if n[:3] != "CDL")
    assert listed("`qtpylib`") == sorted({*qtpylib.__all__} - {"cci", "rsi", "tdi", "vwap"})
    assert listed("`technical.indicators`") == sorted(technical_indicators.__all__)
    assert listed("`pandas_ta`") == sorted(pandas_ta.__all__)
