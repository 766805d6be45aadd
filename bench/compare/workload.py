"""What every contender is asked to compute, and what it hands back."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

CASH = 10_000.0
FEE = 0.001
SLIPPAGE = 0.0005

ParameterSet = tuple[int, ...]
"""The swept values, in the order of the grid."""


@dataclass(frozen=True)
class Workload:
    strategy: str
    files: tuple[Path, ...]
    grid: Mapping[str, range]
    fixed: Mapping[str, float]
    max_open: int = 1
    trials: int = 0
    """If not 0, a random search draws so many sets from the grid, in place of a sweep of it."""
    drawn: tuple[ParameterSet, ...] = ()
    """The sets of that search, in its order, once Lockstep has been asked for them."""

    @property
    def slots(self) -> int:
        return min(self.max_open, len(self.files))

    def sets(self) -> list[ParameterSet]:
        return list(self.drawn if self.trials else itertools.product(*self.grid.values()))


class Outcome(NamedTuple):
    trades: int
    final_equity: float


@dataclass(frozen=True)
class Run:
    seconds: float
    candles: int
    outcomes: Mapping[ParameterSet, Outcome]

    @property
    def rate(self) -> float:
        """Candle evaluations a second."""
        return self.candles * len(self.outcomes) / self.seconds


Prepare = Callable[[Workload], Callable[[], Run]]
"""Loads and compiles, untimed, and returns a function that makes one timed run."""


def spread_over(values: range, count: int) -> range:
    """About `count` of `values`, from the middles of equal parts."""
    stride = max(1, len(values) // count)
    return values[stride // 2 :: stride]


class BenchmarkError(Exception):
    """The benchmark cannot go on; the message is for the user."""
