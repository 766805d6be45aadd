"""Several pairs' candles on one time axis."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..candles import Candles, Floats, Integers

OPEN, HIGH, LOW, CLOSE = range(4)


class Market(NamedTuple):
    prices: Floats
    """[row, pair, OPEN to CLOSE], NaN where a pair has no candle."""
    closes: Floats
    """[pair, candle], without the holes."""
    rows: Integers
    """[pair, candle]: the row in which each candle lies."""
    lengths: Integers


def aligned(pairs: Sequence[Candles]) -> Market:
    times = reduce(np.union1d, (candles.time for candles in pairs))
    market = Market(
        np.full((len(times), len(pairs), 4), np.nan),
        np.zeros((len(pairs), len(times))),
        np.zeros((len(pairs), len(times)), np.int64),
        np.array([len(candles.time) for candles in pairs]),
    )
    for pair, candles in enumerate(pairs):
        rows = np.searchsorted(times, candles.time)
        market.prices[rows, pair] = np.column_stack(candles.prices)
        market.closes[pair, : len(rows)] = candles.close
        market.rows[pair, : len(rows)] = rows
    return market
