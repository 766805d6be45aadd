"""The indicators of a strategy in Python. docs/indicators.md is their reference.

Each function stands for a C++ class in strategy/indicators/, and takes the same settings.
"""

from lockstep.ta.averages import ema, hull, sma, wilder, wma
from lockstep.ta.momentum import (
    MacdLines,
    StochasticLines,
    cci,
    fast_stochastic,
    macd,
    roc,
    rsi,
    slow_stochastic,
)
from lockstep.ta.statistics import highest, lag, lowest, std_dev, variance
from lockstep.ta.trend import (
    AdxLines,
    Crossed,
    Directions,
    Trend,
    adx,
    cross,
    directional,
    sar,
    supertrend,
)
from lockstep.ta.volatility import Band, atr, bollinger, donchian, keltner, true_range
from lockstep.ta.volume import mfi, obv, vwap

__all__ = [
    "AdxLines",
    "Band",
    "Crossed",
    "Directions",
    "MacdLines",
    "StochasticLines",
    "Trend",
    "adx",
    "atr",
    "bollinger",
    "cci",
    "cross",
    "directional",
    "donchian",
    "ema",
    "fast_stochastic",
    "highest",
    "hull",
    "keltner",
    "lag",
    "lowest",
    "macd",
    "mfi",
    "obv",
    "roc",
    "rsi",
    "sar",
    "slow_stochastic",
    "sma",
    "std_dev",
    "supertrend",
    "true_range",
    "variance",
    "vwap",
    "wilder",
    "wma",
]
