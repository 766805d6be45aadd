"""ema_cross on one pair, as a numba loop."""

from collections.abc import Callable
from functools import partial

import numba

from ..candles import Floats, read_candles
from ..workload import CASH, Run, Workload
from .numba_common import (
    BUY,
    ONE,
    SELL,
    compiled,
    ema_after,
    index,
    price_at_level,
    proceeds,
    quantity_for,
    smoothed,
    timed_sweep,
)


def prepare(workload: Workload) -> Callable[[], Run]:
    return _prepare(workload, smoothed)


def prepare_fused(workload: Workload) -> Callable[[], Run]:
    return _prepare(workload, numba.njit(fastmath={"contract"})(_smoothed_fused))


def _smoothed_fused(average: float, close: float, weight: float) -> float:
    """Uses one fused multiply-add instead of three steps, which rounds differently."""
    return average * (1.0 - weight) + close * weight


def _prepare(
    workload: Workload, smooth: Callable[[float, float, float], float]
) -> Callable[[], Run]:
    @compiled
    def backtest(
        open_: Floats,
        high: Floats,
        low: Floats,
        close: Floats,
        stop_fraction: float,
        target_fraction: float,
        fast_period: int,
        slow_period: int,
    ) -> tuple[int, float]:
        end, warmup = index(len(close)), max(fast_period, slow_period)
        trades, cash = 0, CASH
        if warmup >= len(close):
            return trades, cash
        fast_weight, slow_weight = 2.0 / (fast_period + 1.0), 2.0 / (slow_period + 1.0)
        fast, slow = ema_after(close, fast_period, warmup), ema_after(close, slow_period, warmup)

        # One inner loop for each state, so that neither tests what cannot happen in it.
        at = index(warmup)
        while True:
            while at < end:
                was_not_above = fast <= slow
                fast = smooth(fast, close[at], fast_weight)
                slow = smooth(slow, close[at], slow_weight)
                at += ONE
                if was_not_above and fast > slow:
                    break
            if at == end:
                return trades, cash

            entry = open_[at] * BUY
            stop, target = entry * (1.0 - stop_fraction), entry * (1.0 + target_fraction)
            while True:
                if low[at] <= stop or high[at] > target:
                    price = price_at_level(open_[at], low[at], stop, target)
                    break
                fast = smooth(fast, close[at], fast_weight)
                slow = smooth(slow, close[at], slow_weight)
                at += ONE
                if at == end:
                    price = close[at - ONE] * SELL
                    break
                # The fast average has not been below since the entry, so this is a cross.
                if fast < slow:
                    price = open_[at] * SELL
                    break
            cash = proceeds(quantity_for(cash, entry), price)
            trades += 1

    candles = read_candles(workload.files[0])
    one_set = partial(backtest, *candles.prices, workload.fixed["stop"], workload.fixed["target"])
    return timed_sweep(workload, len(candles.time), one_set)
