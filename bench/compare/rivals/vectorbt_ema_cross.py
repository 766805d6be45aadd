"""ema_cross on one pair in vectorbt, with a column for each parameter set."""

import time
from collections.abc import Callable

import numpy as np
import talib
import vectorbt
from numpy.typing import NDArray

from ..candles import Candles, read_candles
from ..workload import CASH, FEE, SLIPPAGE, Outcome, Run, Workload


def prepare(workload: Workload) -> Callable[[], Run]:
    return _prepare(workload, "numba")


def prepare_rust(workload: Workload) -> Callable[[], Run]:
    return _prepare(workload, "rust")


def _prepare(workload: Workload, engine: str) -> Callable[[], Run]:
    vectorbt.settings["engine"] = engine
    candles = read_candles(workload.files[0])
    _sweep(workload, Candles._make(column[:2000] for column in candles))
    return lambda: _sweep(workload, candles)


def _signals(workload: Workload, candles: Candles) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    sets = workload.sets()
    periods = {period for values in sets for period in values}
    averages = {period: talib.EMA(candles.close, period) for period in periods}
    # Column-major, since vectorbt walks down one column after another.
    entries = np.zeros((len(candles.close), len(sets)), np.bool_, order="F")
    exits = np.zeros_like(entries)
    for column, (fast, slow) in enumerate(sets):
        lead = averages[fast] - averages[slow]
        # A cross at one close acts at the next open.
        entries[2:, column] = (lead[1:-1] > 0) & (lead[:-2] <= 0)
        exits[2:, column] = (lead[1:-1] < 0) & (lead[:-2] >= 0)
    return entries, exits


def _sweep(workload: Workload, candles: Candles) -> Run:
    started = time.perf_counter()
    entries, exits = _signals(workload, candles)
    portfolio = vectorbt.Portfolio.from_signals(
        candles.close[:, None],
        entries,
        exits,
        price=candles.open[:, None],
        open=candles.open[:, None],
        high=candles.high[:, None],
        low=candles.low[:, None],
        sl_stop=workload.fixed["stop"],
        tp_stop=workload.fixed["target"],
        stop_entry_price="fillprice",
        stop_exit_price="stoplimit",
        init_cash=CASH,
        fees=FEE,
        slippage=SLIPPAGE,
        # By default it fills and copies the closes, and makes room for an order on every candle.
        fillna_close=False,
        broadcast_kwargs={"require_kwargs": {"requirements": None}},
        max_orders=2 * int(np.count_nonzero(entries)) + 1,
    )
    # Orders are far cheaper to count than trades. A position that is still open has one.
    trades = (np.atleast_1d(portfolio.orders.count()) + 1) // 2
    equities = np.atleast_1d(portfolio.final_value())
    seconds = time.perf_counter() - started

    outcomes = map(Outcome, trades.tolist(), equities.tolist())
    return Run(seconds, len(candles.close), dict(zip(workload.sets(), outcomes, strict=True)))
