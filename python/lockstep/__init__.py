"""Lockstep's backtester from Python: the program's own engine, with frames in and out."""

from lockstep import ta
from lockstep._backtests import Backtester, backtest, backtest_signals, evaluate, montecarlo, sweep
from lockstep._calls import InputError
from lockstep._files import read_candles, read_trials, write_candles, write_trials
from lockstep._native import version as _version
from lockstep._optimiser import Dimension, Goal, Optimiser, Outcome
from lockstep._results import Backtest, MonteCarlo, Result, Study, Sweep, WalkForward
from lockstep._search import optimize, walkforward
from lockstep.strategy import (
    Bool,
    Candle,
    Choice,
    Float,
    Int,
    Number,
    Orders,
    Position,
    Strategy,
    Value,
    day_of_week,
    exp,
    hour_of_day,
    is_defined,
    log,
    minute_of_day,
    select,
    sqrt,
    undefined,
)

__version__: str = _version

__all__ = [
    "Backtest",
    "Backtester",
    "Bool",
    "Candle",
    "Choice",
    "Dimension",
    "Float",
    "Goal",
    "InputError",
    "Int",
    "MonteCarlo",
    "Number",
    "Optimiser",
    "Orders",
    "Outcome",
    "Position",
    "Result",
    "Strategy",
    "Study",
    "Sweep",
    "Value",
    "WalkForward",
    "backtest",
    "backtest_signals",
    "day_of_week",
    "evaluate",
    "exp",
    "hour_of_day",
    "is_defined",
    "log",
    "minute_of_day",
    "montecarlo",
    "optimize",
    "read_candles",
    "read_trials",
    "select",
    "sqrt",
    "sweep",
    "ta",
    "undefined",
    "walkforward",
    "write_candles",
    "write_trials",
]
