"""channel_trend on one pair, as a numba loop.

The extremes use van Herk's blocks: a window is a tail of the block before and the head of the
current one. That needs no branch on prices, unlike a monotonic deque. Only the window that can
change the decision is kept: the highs while flat, and the lows while holding.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..candles import Floats, read_candles
from ..workload import CASH, Run, Workload
from .numba_common import (
    BUY,
    ONE,
    SELL,
    ZERO,
    compiled,
    index,
    inlined,
    proceeds,
    quantity_for,
    timed_sweep,
)


def prepare(workload: Workload) -> Callable[[], Run]:
    candles = read_candles(workload.files[0])
    one_set = partial(_backtest, *candles.prices, workload.fixed["calm"], workload.fixed["stop"])
    return timed_sweep(workload, len(candles.time), one_set)


@inlined
def _higher(one: float, other: float) -> float:
    """Compiles to one instruction, whereas max() also handles NaN."""
    return one if one > other else other


@inlined
def _lower(one: float, other: float) -> float:
    return one if one < other else other


@inlined
def _fill_tails(
    tails: Floats, prices: Floats, end: int, period: int, extreme: Callable[[float, float], float]
) -> None:
    """Sets tails[slot] to the extreme of prices[end - period + slot : end]."""
    running, slot = prices[end - ONE], period
    while slot > ZERO:
        slot -= ONE
        running = extreme(running, prices[end - period + slot])
        tails[slot] = running


@inlined
def _slid(total: float, squares: float, entering: float, leaving: float) -> tuple[float, float]:
    change = entering - leaving
    return total + change, squares + change * (entering + leaving)


@compiled
def _backtest(
    open_: Floats,
    high: Floats,
    low: Floats,
    close: Floats,
    calm: float,
    stop_fraction: float,
    entry_period: int,
    exit_period: int,
    trend_period: int,
) -> tuple[int, float]:
    highs, lows, trend = index(entry_period), index(exit_period), index(trend_period)
    at, last = max(highs, trend - ONE), index(len(close) - 1)
    trades, cash = 0, CASH
    if at >= last:
        return trades, cash
    tails = np.empty(max(entry_period, exit_period))
    window = close[at + ONE - trend : at + ONE]
    total, squares = window.sum(), (window * window).sum()
    # This is deviation < calm * mean, squared and multiplied out.
    count, calm_limit = float(trend_period), 1.0 + calm * calm

    while True:
        enters = False
        while at < last and not enters:
            _fill_tails(tails, high, at, highs, _higher)
            head, slot, block_end = -np.inf, ZERO, min(at + highs, last)
            while at < block_end:
                price = close[at]
                if price > _higher(tails[slot], head):
                    enters = price * count > total and squares * count < total * total * calm_limit
                head = _higher(head, high[at])
                at, slot = at + ONE, slot + ONE
                total, squares = _slid(total, squares, close[at], close[at - trend])
                if enters:
                    break
        if not enters:
            return trades, cash

        entry = open_[at] * BUY
        stop, exits = entry * (1.0 - stop_fraction), False
        while at < last and not exits and low[at] > stop:
            if at >= lows:
                _fill_tails(tails, low, at, lows, _lower)
                head, slot, block_end = np.inf, ZERO, min(at + lows, last)
            else:
                tails[:] = -np.inf
                head, slot, block_end = -np.inf, ZERO, min(lows, last)
            while at < block_end and low[at] > stop:
                exits = close[at] < _lower(tails[slot], head)
                head = _lower(head, low[at])
                at, slot = at + ONE, slot + ONE
                total, squares = _slid(total, squares, close[at], close[at - trend])
                if exits:
                    break
        price = open_[at] if exits else min(open_[at], stop) if low[at] <= stop else close[at]
        cash = proceeds(quantity_for(cash, entry), price * SELL)
        trades += 1
