"""strategies/typical.py with TA-Lib's indicators, computed once, and a numba loop for each set."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import talib
from numpy.typing import NDArray

from ..candles import Candles, Floats, Integers, read_candles
from ..workload import CASH, Run, Workload
from .aligned_market import CLOSE, HIGH, LOW, OPEN, Market, aligned
from .numba_common import (
    BUY,
    ONE,
    SELL,
    compiled,
    index,
    price_at_level,
    proceeds,
    quantity_for,
    timed_sweep,
)

Backtest = Callable[..., tuple[int, float]]

NO_ORDER, ENTER, EXIT = range(3)
BUY_RSI, MFI, ADX, SELL_RSI = range(4)
EXIT_SIGNAL = CLOSE + 1

BOOK = np.dtype(
    [(name, np.float64) for name in ("stop", "target", "quantity")] + [("order", np.int64)],
    align=True,
)
DIP = np.dtype(
    [(name, np.float64) for name in ("rsi", "mfi", "adx")]
    + [(name, np.uint64) for name in ("pair", "candle", "row")],
    align=True,
)


class Signals(NamedTuple):
    """What a pair's thresholds are compared with.

    The conditions that no parameter touches are folded into the RSI: where one is false, the RSI
    is NaN, which passes no threshold.
    """

    buy_rsi: Floats
    mfi: Floats
    adx: Floats
    sell_rsi: Floats


def prepare(workload: Workload) -> Callable[[], Run]:
    pairs = [read_candles(path) for path in workload.files]
    market, books = aligned(pairs), np.zeros(len(pairs), BOOK)
    loop = _loop_over_candles(len(pairs))
    return _timed(
        workload,
        pairs,
        lambda: partial(loop, market.prices, _by_row(market, pairs), _last_closes(pairs), books),
    )


def prepare_by_trade(workload: Workload) -> Callable[[], Run]:
    pairs = [read_candles(path) for path in workload.files]
    market = aligned(pairs)
    return _timed(
        workload,
        pairs,
        lambda: partial(_loop_over_trades, *_by_pair(market, pairs), market.rows, market.lengths),
    )


def _timed(
    workload: Workload, pairs: Sequence[Candles], with_signals: Callable[[], Backtest]
) -> Callable[[], Run]:
    """Each run computes the signals afresh, and their time counts."""
    terms = (workload.slots, workload.fixed["stop"], workload.fixed["target"])
    candles = sum(len(pair.time) for pair in pairs)
    with_signals()(*terms, *workload.sets()[0])

    def run() -> Run:
        started = time.perf_counter()
        one_set = partial(with_signals(), *terms)
        signal_seconds = time.perf_counter() - started
        swept = timed_sweep(workload, candles, one_set)()
        return replace(swept, seconds=signal_seconds + swept.seconds)

    return run


def _signals(candles: Candles) -> Signals:
    _, high, low, close = candles.prices
    rsi = talib.RSI(close, 14)
    _, _, lower = talib.BBANDS(close, 20, 2, 2)
    _, stochastic = talib.STOCHF(high, low, close, 14, 3)
    return Signals(
        np.where((close < lower) & (stochastic < 24.9999), rsi, np.nan),
        talib.MFI(high, low, close, candles.volume, 14),
        talib.ADX(high, low, close, 14),
        np.where(close > talib.EMA(close, 50), rsi, np.nan),
    )


def _last_closes(pairs: Sequence[Candles]) -> Floats:
    return np.array([candles.close[-1] for candles in pairs])


def _by_row(market: Market, pairs: Sequence[Candles]) -> Floats:
    """[BUY_RSI to SELL_RSI, row, pair], NaN where a pair has no candle."""
    signals = np.full((4, *market.prices.shape[:2]), np.nan)
    for pair, candles in enumerate(pairs):
        signals[:, market.rows[pair, : len(candles.time)], pair] = _signals(candles)
    return signals


def _loop_over_candles(pairs: int) -> Backtest:
    """The number of pairs is a constant to the compiler, so it can unroll the loops over them."""

    @compiled
    def backtest(
        prices: Floats,
        signals: Floats,
        last_closes: Floats,
        books: np.recarray,
        slots: int,
        stop_fraction: float,
        target_fraction: float,
        buy_rsi: int,
        buy_mfi: int,
        buy_adx: int,
        sell_rsi: int,
    ) -> tuple[int, float]:
        for pair in range(pairs):
            books[pair].quantity, books[pair].order = 0.0, NO_ORDER

        trades, cash, free_slots, orders = 0, CASH, slots, 0
        for row in range(index(len(prices))):
            # With no orders nothing needs cash at the open, and the last loop handles gaps too.
            if orders > 0:
                for pair in range(pairs):
                    book, open_ = books[pair], prices[row, pair, OPEN]
                    if book.quantity == 0.0:
                        continue
                    if book.order == EXIT and not np.isnan(open_):
                        price = open_ * SELL
                        book.order, orders = NO_ORDER, orders - 1
                    elif open_ <= book.stop or open_ > book.target:
                        price = price_at_level(open_, open_, book.stop, book.target)
                    else:
                        continue
                    cash, free_slots = cash + proceeds(book.quantity, price), free_slots + 1
                    book.quantity = 0.0
            if orders > 0:
                for pair in range(pairs):
                    book, open_ = books[pair], prices[row, pair, OPEN]
                    if book.order != ENTER or np.isnan(open_):
                        continue
                    book.order, orders = NO_ORDER, orders - 1
                    if free_slots > 0:
                        entry, stake = open_ * BUY, cash / free_slots
                        book.quantity = quantity_for(stake, entry)
                        book.stop = entry * (1.0 - stop_fraction)
                        book.target = entry * (1.0 + target_fraction)
                        cash, free_slots, trades = cash - stake, free_slots - 1, trades + 1

            for pair in range(pairs):
                book = books[pair]
                if book.quantity != 0.0:
                    low = prices[row, pair, LOW]
                    if not (low <= book.stop or prices[row, pair, HIGH] > book.target):
                        if signals[SELL_RSI, row, pair] > sell_rsi:
                            book.order, orders = EXIT, orders + 1
                        continue
                    price = price_at_level(prices[row, pair, OPEN], low, book.stop, book.target)
                    cash, free_slots = cash + proceeds(book.quantity, price), free_slots + 1
                    book.quantity = 0.0
                if (
                    signals[BUY_RSI, row, pair] < buy_rsi
                    and signals[MFI, row, pair] < buy_mfi
                    and signals[ADX, row, pair] > buy_adx
                ):
                    book.order, orders = ENTER, orders + 1

        for pair in range(pairs):
            cash += proceeds(books[pair].quantity, last_closes[pair] * SELL)
        return trades, cash

    return backtest


def _by_pair(market: Market, pairs: Sequence[Candles]) -> tuple[NDArray[np.void], Floats]:
    """The dips in the order of their entries, and [pair, candle, OPEN to EXIT_SIGNAL]."""
    series = np.zeros((*market.rows.shape, 5))
    found = []
    for pair, candles in enumerate(pairs):
        signals = _signals(candles)
        series[pair, : len(candles.time)] = np.column_stack((*candles.prices, signals.sell_rsi))
        at = np.flatnonzero(~np.isnan(signals.buy_rsi[:-1]))
        dips = np.zeros(len(at), DIP)
        dips["rsi"], dips["mfi"], dips["adx"] = (column[at] for column in signals[:SELL_RSI])
        dips["pair"], dips["candle"], dips["row"] = pair, at + 1, market.rows[pair, at + 1]
        found.append(dips)
    dips = np.concatenate(found)
    return dips[np.argsort(dips["row"], kind="stable")], series


@compiled
def _loop_over_trades(
    dips: np.recarray,
    series: Floats,
    rows: Integers,
    lengths: Integers,
    slots: int,
    stop_fraction: float,
    target_fraction: float,
    buy_rsi: int,
    buy_mfi: int,
    buy_adx: int,
    sell_rsi: int,
) -> tuple[int, float]:
    """Looks ahead from each entry for its exit, and books that before a later entry needs it."""
    never = np.iinfo(np.int64).max
    flat_after = np.zeros(len(series), np.uint64)  # The candle on which the latest trade ends.
    paid_at = np.full(len(series), never)  # The row from whose open its cash and slot are free.
    payouts = np.zeros(len(series))

    trades, cash, free_slots = 0, CASH, slots
    for dip in dips:
        if not ((dip.rsi < buy_rsi) & (dip.mfi < buy_mfi) & (dip.adx > buy_adx)):
            continue
        pair, at = dip.pair, dip.candle
        if at <= flat_after[pair]:
            continue
        for other in range(len(series)):
            if paid_at[other] <= np.int64(dip.row):
                cash, free_slots = cash + payouts[other], free_slots + 1
                paid_at[other], payouts[other] = never, 0.0
        if free_slots == 0:
            continue

        entry, stake = series[pair, at, OPEN] * BUY, cash / free_slots
        stop, target = entry * (1.0 - stop_fraction), entry * (1.0 + target_fraction)
        last = index(lengths[pair] - 1)
        while True:
            if series[pair, at, LOW] <= stop or series[pair, at, HIGH] > target:
                open_ = series[pair, at, OPEN]
                price = price_at_level(open_, series[pair, at, LOW], stop, target)
                paid_at[pair] = rows[pair, at] + (stop < open_ <= target)
                break
            if at == last:
                price, paid_at[pair] = series[pair, at, CLOSE] * SELL, rows[pair, at] + 1
                break
            at += ONE
            if series[pair, at - ONE, EXIT_SIGNAL] > sell_rsi:
                price, paid_at[pair] = series[pair, at, OPEN] * SELL, rows[pair, at]
                break
        flat_after[pair], payouts[pair] = at, proceeds(quantity_for(stake, entry), price)
        cash, free_slots, trades = cash - stake, free_slots - 1, trades + 1
    return trades, cash + payouts.sum()
