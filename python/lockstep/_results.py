"""What the functions return. Printing one gives the program's summary."""

import json
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lockstep import _native

_COUNTS = ("trades", "skipped_entries")


def _figures(values: dict[str, Any]) -> dict[str, float]:
    return {name: math.nan if value is None else value for name, value in values.items()}


def metrics_frame(metrics: bytes) -> pd.DataFrame:
    values = np.frombuffer(metrics).reshape(-1, len(_native.metric_names))
    return pd.DataFrame(values, columns=_native.metric_names).astype(dict.fromkeys(_COUNTS, int))


def parsed(texts: tuple[str, str]) -> tuple[dict[str, Any], str]:
    return json.loads(texts[0]), texts[1]


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    json: dict[str, Any]
    """All that the program prints with --json."""
    summary: str

    def __repr__(self) -> str:
        return self.summary.rstrip()

    @property
    def digest(self) -> str:
        return str(self.json["digest"])

    @property
    def backend(self) -> dict[str, str | None]:
        return dict(self.json["backend"])

    @property
    def warnings(self) -> list[str]:
        """What is doubtful about the data or the assumptions behind the result."""
        return list(self.json["warnings"])

    @property
    def lookahead_checked(self) -> bool:
        """False for ready-made signals and for columns, which may know the future."""
        return bool(self.json["lookahead_checked"])


@dataclass(frozen=True, repr=False, eq=False)
class Backtest(Result):
    trades: pd.DataFrame
    equity: "pd.Series[float]"
    """The equity at each candle's close, indexed by the time of the candle's open."""

    @property
    def metrics(self) -> dict[str, float]:
        """An undefined figure is NaN."""
        return _figures(self.json["metrics"])


@dataclass(frozen=True, repr=False, eq=False)
class _Ranking(Result):
    def _best(self) -> dict[str, Any]:
        if self.json["best"] is None:
            raise LookupError("no set is best; see `warnings` and the summary")
        return dict(self.json["best"])

    @property
    def best_params(self) -> dict[str, float]:
        return dict(self._best()["params"])

    @property
    def best_metrics(self) -> dict[str, float]:
        return _figures(self._best()["metrics"])


@dataclass(frozen=True, repr=False, eq=False)
class Sweep(_Ranking):
    table: pd.DataFrame
    """One row for each set, in their order, with its parameters and then its metrics."""


@dataclass(frozen=True, repr=False, eq=False)
class Study(_Ranking):
    trials: pd.DataFrame

    @property
    def verdict(self) -> dict[str, Any]:
        return dict(self.json["verdict"])


@dataclass(frozen=True, repr=False, eq=False)
class MonteCarlo(Result):
    paths: pd.DataFrame
    """Each path's metrics."""

    @property
    def metrics(self) -> dict[str, float]:
        """The metrics on the real candles."""
        return _figures(self.json["metrics"])
