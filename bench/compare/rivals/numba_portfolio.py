"""ema_cross on pairs that share a wallet, as a numba loop over the rules of docs/fills.md."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..candles import Floats, Integers, read_candles
from ..workload import CASH, Run, Workload
from .aligned_market import CLOSE, HIGH, LOW, OPEN, aligned
from .numba_common import (
    BUY,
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

NO_ORDER, ENTER, EXIT = range(3)

BOOK = np.dtype(
    [(name, np.float64) for name in ("fast", "slow", "stop", "target", "quantity")]
    + [("order", np.int64), ("warm_after_row", np.int64)],
    align=True,
)


def prepare(workload: Workload) -> Callable[[], Run]:
    market = aligned([read_candles(path) for path in workload.files])
    books = np.zeros(len(workload.files), BOOK)
    stop, target = workload.fixed["stop"], workload.fixed["target"]
    one_set = partial(_loop_for(len(books)), *market, books, workload.slots, stop, target)
    return timed_sweep(workload, int(market.lengths.sum()), one_set)


def _loop_for(pairs: int) -> Callable[..., tuple[int, float]]:
    """The number of pairs is a constant to the compiler, so it can unroll the loops over them."""

    @compiled
    def backtest(
        prices: Floats,
        closes: Floats,
        rows: Integers,
        lengths: Integers,
        books: np.recarray,
        slots: int,
        stop_fraction: float,
        target_fraction: float,
        fast_period: int,
        slow_period: int,
    ) -> tuple[int, float]:
        warmup = max(fast_period, slow_period)
        fast_weight, slow_weight = 2.0 / (fast_period + 1.0), 2.0 / (slow_period + 1.0)
        for pair in range(pairs):
            book = books[pair]
            _clear(book)
            book.order, book.warm_after_row = NO_ORDER, len(prices)
            if warmup <= lengths[pair]:
                book.fast = ema_after(closes[pair], fast_period, warmup)
                book.slow = ema_after(closes[pair], slow_period, warmup)
                book.warm_after_row = rows[pair, warmup - 1]

        trades, cash, free_slots = 0, CASH, slots
        orders = 0
        for row in range(len(prices)):
            # With no orders nothing needs cash at the open, and the last loop handles gaps too.
            if orders > 0:
                for pair in range(pairs):
                    book, open_ = books[pair], prices[index(row), pair, OPEN]
                    if book.order == EXIT and not np.isnan(open_):
                        price = open_ * SELL
                        book.order, orders = NO_ORDER, orders - 1
                    elif open_ <= book.stop or open_ > book.target:
                        price = price_at_level(open_, open_, book.stop, book.target)
                    else:
                        continue
                    cash, free_slots = cash + proceeds(book.quantity, price), free_slots + 1
                    _clear(book)
            if orders > 0:
                for pair in range(pairs):
                    book, open_ = books[pair], prices[index(row), pair, OPEN]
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
                book, close = books[pair], prices[index(row), pair, CLOSE]
                if row <= book.warm_after_row or np.isnan(close):
                    continue
                low = prices[index(row), pair, LOW]
                if low <= book.stop or prices[index(row), pair, HIGH] > book.target:
                    open_ = prices[index(row), pair, OPEN]
                    price = price_at_level(open_, low, book.stop, book.target)
                    cash, free_slots = cash + proceeds(book.quantity, price), free_slots + 1
                    _clear(book)

                before = book.fast - book.slow
                book.fast = smoothed(book.fast, close, fast_weight)
                book.slow = smoothed(book.slow, close, slow_weight)
                lead = book.fast - book.slow
                if lead * before > 0.0:
                    continue
                if book.quantity == 0.0:
                    if lead > 0.0:
                        book.order, orders = ENTER, orders + 1
                elif lead < 0.0:
                    book.order, orders = EXIT, orders + 1

        for pair in range(pairs):
            cash += proceeds(books[pair].quantity, closes[pair, lengths[pair] - 1] * SELL)
        return trades, cash

    return backtest


@compiled
def _clear(book: np.record) -> None:
    """Makes the position flat, with levels that no price reaches, so the loop need not check."""
    book["quantity"], book["stop"], book["target"] = 0.0, -np.inf, np.inf
