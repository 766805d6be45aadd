"""A traced strategy must mean what its Python means, so both are run and their traces compared."""

import os
import random
import subprocess

import numpy as np
import plain_python
import pytest
from conftest import DECLARED, random_candles

import lockstep

LANGUAGE = DECLARED.parent / "python" / "language.py"
FRAME = random_candles(400)


def assert_same_traces(strategy, source, name, params=None):
    expected = plain_python.traces_of(source, name, FRAME, params or {})
    traces = lockstep.backtest(strategy, {"ABC/USDT": FRAME}, params).traces
    assert len(traces) > len(FRAME) - 20
    assert sorted(traces.columns.drop(["pair", "close", "equity"])) == sorted(expected.columns)
    expected = expected.iloc[-len(traces) :]
    different = [
        column
        for column in expected
        if not np.allclose(traces[column], expected[column], 1e-12, 1e-12, equal_nan=True)
    ]
    assert not different
    return expected


def class_without_source(source, name):
    names = {"__name__": "typed_in"}
    exec(compile(source, "<stdin>", "exec"), names)
    return names[name]


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"rounds": 0, "doubles": True, "field": "low", "step": 5},
        {"rounds": 6, "doubles": True, "field": "open", "step": 1},
    ],
)
def test_statements_and_expressions(params):
    assert_same_traces(f"{LANGUAGE}:Control", LANGUAGE.read_text(), "Control", params)


def test_state():
    expected = assert_same_traces(f"{LANGUAGE}:State", LANGUAGE.read_text(), "State", {"rounds": 5})
    assert list(expected.columns[expected.nunique() < 2]) == ["kept.lazy"]


SKIPPED = """
import math
import lockstep as ls

class Skipped(ls.Strategy):
    least = ls.Float(500, 0, 1000)

    def on_candle(self, candle, position, orders):
        slow = math.exp(candle.close / candle.open) / self.least
        if candle.volume > self.least and slow * self.least > math.e:
            orders.trace("first", math.log(candle.volume))
            orders.enter_long()
        if candle.volume < self.least / 2 and slow * self.least < math.e:
            orders.trace("second", 1)
            orders.exit()
"""


def test_a_calculation_that_is_skipped_changes_no_lane(tmp_path):
    file = tmp_path / "skipped.py"
    file.write_text(SKIPPED)
    shown = subprocess.check_output([os.environ["LOCKSTEP_PROGRAM"], "strategy", "show", file])
    assert shown.count(b"if (any_lane(") == 2

    def trades(least):
        rises, is_open, count = FRAME["close"] > FRAME["open"], False, 0
        falls = FRAME["close"] < FRAME["open"]
        for row, volume in enumerate(FRAME["volume"][:-1]):
            enters = not is_open and volume > least and rises.iloc[row]
            count += enters
            is_open = enters or (is_open and not (volume < least / 2 and falls.iloc[row]))
        return count

    values = list(range(300, 1000, 35))
    for backend in ("scalar", "simd"):
        swept = lockstep.sweep(str(file), {"ABC/USDT": FRAME}, {"least": values}, backend=backend)
        assert list(swept.table["trades"]) == [trades(least) for least in values]


UNSEEN = """
import lockstep as ls
from lockstep import ta

class Streak:
    def __init__(self):
        self.length = 0

class Typed(ls.Strategy):
    slow = ls.Bool(True)
    anchor = None

    def __init__(self):
        self.streak = Streak()
        self.tally = {"up": 0}

    def on_candle(self, candle, position, orders):
        if candle.close > ta.sma(candle.close, 9 if self.slow else 3):
            self.streak.length += 1
            self.tally["up"] += 1
            if self.anchor is None:
                self.anchor = candle.close
        else:
            self.streak.length, self.anchor = 0, None
        orders.trace("streak", self.streak.length)
        orders.trace("tally", self.tally["up"])
        orders.trace("anchor", -1 if self.anchor is None else max(self.anchor, candle.open))
"""


@pytest.mark.parametrize("slow", [False, True])
def test_a_class_without_source_is_run_on_every_path(slow):
    assert_same_traces(class_without_source(UNSEEN, "Typed"), UNSEEN, "Typed", {"slow": slow})


class RandomProgram:
    """Writes a method of nested statements over locals, attributes, a list and a dict."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.variables = ["a", "b", f"self.x{seed}", f"self.y{seed}", "row[0]", "table['k']"]
        self.optional = f"self.optional{seed}"
        self.name = f"program{seed}"
        self.seed = seed

    def number(self, depth=2):
        if depth == 0 or self.random.random() < 0.3:
            inputs = ["(candle.volume // 100)", "(candle.close * 100 // 1 % 7)", "1", "2", "-3"]
            counts = ["len(row)", "sum(row)", "len(table)", "table.get('m', 4)", "row[-1]"]
            return self.pick(self.pick([self.variables, self.variables, inputs, inputs, counts]))
        a, b, test = self.number(depth - 1), self.number(depth - 1), self.condition(depth - 1)
        return self.pick(
            [
                *(f"({a} {sign} {b})" for sign in ("+", "-", "*", "and", "or")),
                *(f"{function}({a}, {b})" for function in ("min", "max")),
                f"({a} if {test} else {b})",
                f"({a} // 2 + {test})",
                f"sum(n for n in ({a}, {b}) if n > 2)",
            ]
        )

    def condition(self, depth=1):
        a, b = self.number(depth), self.number(0)
        simple = [f"({a} {sign} {b})" for sign in ("<", "<=", "==", "!=")]
        simple += [f"(0 < {a} < 5)", f"({self.optional} is None)", "('m' in table)"]
        if depth == 0 or self.random.random() < 0.6:
            return self.pick(simple)
        return f"({self.pick(simple)} {self.pick(['and', 'or', 'and not'])} {self.condition(0)})"

    def block(self, depth, in_loop):
        count = self.random.randint(1, 3)
        return [f"    {line}" for _ in range(count) for line in self.statement(depth, in_loop)]

    def statement(self, depth, in_loop):
        kind = self.pick(["set", "set", "change", "leave", *["if", "if", "for"] * (depth > 0)])
        if kind == "set":
            return [f"{self.pick(self.variables)} = {self.number()} % 11"]
        if kind == "change":
            changes = ["row.append({})", "table['m'] = {}", self.optional + " = {}"]
            clear = f"a, {self.optional} = {self.optional} or 0, None"
            return [self.pick([*changes, clear]).format(f"{self.number(1)} % 5")]
        if kind == "leave":
            ways = [f"return {self.number(1)}", *["break", "continue"] * in_loop]
            return [f"if {self.condition()} and candle.volume > 600:", f"    {self.pick(ways)}"]
        head = f"if {self.condition()}:" if kind == "if" else f"for b in (1, {self.number(0)}):"
        lines = [head, *self.block(depth - 1, in_loop or kind == "for")]
        if self.random.random() < 0.5:
            lines += ["else:", *self.block(depth - 1, in_loop)]
        return lines

    def lines(self):
        return [
            f"x{self.seed}, y{self.seed}, optional{self.seed} = 0, 1, None",
            f"def {self.name}(self, candle):",
            "    a, b, row, table = 0, candle.volume // 200, [1], {'k': 2}",
            *self.block(2, False),
            *self.block(2, False),
            f"    return {' + 13 * '.join(self.variables)} + sum(row) + sum(table.values())",
        ]


def random_strategy(seeds):
    programs = [RandomProgram(seed) for seed in seeds]
    lines = [line for program in programs for line in program.lines()]
    lines.append("def on_candle(self, candle, position, orders):")
    lines += [f"    orders.trace('{one.name}', self.{one.name}(candle))" for one in programs]
    return "import lockstep\nclass Random(lockstep.Strategy):\n    " + "\n    ".join(lines) + "\n"


@pytest.mark.parametrize("first", [0, 15])
def test_random_programs(first, tmp_path):
    source = random_strategy(range(first, first + 15))
    (tmp_path / "programs.py").write_text(source)
    expected = assert_same_traces(tmp_path / "programs.py", source, "Random")
    assert (expected.nunique() > 2).mean() > 0.7
