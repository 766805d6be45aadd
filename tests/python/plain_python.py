"""Runs a strategy's source as plain Python, candle by candle, with no part of Lockstep."""

import builtins
import math
import types

import pandas as pd

FIELDS = ("open", "high", "low", "close", "volume")


class Price(float):
    """A float that knows its column, for `x[n]` and for averages."""

    def __new__(cls, column, row):
        made = super().__new__(cls, column[row] if row >= 0 else math.nan)
        made.column, made.row = column, row
        return made

    def __getitem__(self, back):
        return Price(self.column, self.row - back)


class Candle:
    def __init__(self, columns, row):
        self.columns, self.row = columns, row
        for name in FIELDS:
            setattr(self, name, Price(columns[name], row))

    def __getitem__(self, back):
        return Candle(self.columns, self.row - back)


def sma(price, period):
    return sum(price[back] for back in range(period)) / period


def traces_of(source, name, frame, params):
    def default(value, *_):
        return value

    stand_in = types.SimpleNamespace(
        Strategy=object,
        ta=types.SimpleNamespace(sma=sma),
        **dict.fromkeys(["Int", "Float", "Bool", "Choice"], default),
    )

    def importer(module, *args):
        return stand_in if module == "lockstep" else __import__(module, *args)

    names = {"__name__": __name__, "__builtins__": {**vars(builtins), "__import__": importer}}
    exec(source, names)
    for key, value in params.items():
        owner = next(kind for kind in names[name].__mro__ if key in vars(kind))
        setattr(owner, key, value)
    strategy = names[name]()
    columns = {field: frame[field].tolist() for field in FIELDS}
    rows = [{} for _ in range(len(frame))]
    for row, traced in enumerate(rows):
        orders = types.SimpleNamespace(trace=traced.__setitem__)
        strategy.on_candle(Candle(columns, row), None, orders)
    return pd.DataFrame(rows, frame.index, dtype=float)
