"""What the numba loops share: compiler settings, fill prices and the timed sweep."""

import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from ..candles import Floats
from ..workload import FEE, SLIPPAGE, Outcome, Run, Workload

Function = TypeVar("Function", bound=Callable[..., Any])

BUY = 1.0 + SLIPPAGE
SELL = 1.0 - SLIPPAGE

# Numba tests every signed index for being negative, so the loops count in unsigned integers.
index = numba.uint64
ZERO = index(0)
ONE = index(1)


def compiled(function: Function) -> Function:
    """Compiles with no disk cache, which would miss a change to a constant in another file."""
    return cast(Function, numba.njit(error_model="numpy")(function))


def inlined(function: Function) -> Function:
    return cast(Function, numba.njit(inline="always")(function))


@inlined
def quantity_for(stake: float, price: float) -> float:
    return stake / (price * (1.0 + FEE))


@inlined
def proceeds(quantity: float, price: float) -> float:
    return quantity * price * (1.0 - FEE)


@inlined
def price_at_level(open_: float, low: float, stop: float, target: float) -> float:
    """Where a position leaves in a candle that reaches its stop or passes its target."""
    if open_ > target:
        return max(target, open_ * SELL)
    if low <= stop:
        return min(open_, stop) * SELL
    return target


@inlined
def smoothed(average: float, close: float, weight: float) -> float:
    """Updates the average in TA-Lib's order of operations, which Lockstep keeps too."""
    return (close - average) * weight + average


@compiled
def ema_after(close: Floats, period: int, candles: int) -> float:
    average = 0.0
    for at in range(period):
        average += close[at]
    average /= period
    for at in range(period, candles):
        average = smoothed(average, close[at], 2.0 / (period + 1.0))
    return average


def timed_sweep(
    workload: Workload, candles: int, backtest: Callable[..., tuple[int, float]]
) -> Callable[[], Run]:
    """`backtest` takes one set's values. Calling it from Python costs about a microsecond."""
    sets = workload.sets()
    backtest(*sets[0])

    def run() -> Run:
        started = time.perf_counter()
        results = [backtest(*values) for values in sets]
        seconds = time.perf_counter() - started
        return Run(seconds, candles, dict(zip(sets, map(Outcome._make, results), strict=True)))

    return run
