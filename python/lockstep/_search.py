"""Walk-forwards and studies, by Lockstep's samplers or by an optimiser that asks and tells."""

import json
import pathlib
import tempfile
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from lockstep import _arrays, _keywords, _native
from lockstep._calls import InputError, axes_of, run, strategy_options
from lockstep._cluster import cluster_for, freeing
from lockstep._files import read_trials
from lockstep._frames import Data, times_of
from lockstep._optimiser import Dimension, Goal, Optimiser, Outcome
from lockstep._options import Params, Path, StrategyLike, Values
from lockstep._results import Study, WalkForward, parsed, with_whole_counts
from lockstep._signatures import lists_keywords
from lockstep._sources import call_with

if TYPE_CHECKING:
    from distributed import Client

# An optimiser in Python takes milliseconds a trial, where the engine's own take microseconds.
_TRIALS_FROM_OUTSIDE = 512


class Bridge:
    """An Optimiser, as the engine calls it."""

    def __init__(self, optimiser: Optimiser) -> None:
        self._optimiser = optimiser
        self._space: list[Dimension] = []
        self._numbers: list[list[float]] = []
        self.is_started = False

    def start(self, text: str) -> None:
        space, goals, earlier = json.loads(text)
        # The engine knows each choice by a number.
        self._numbers = [one.pop("numbers") for one in space]
        self._space = [Dimension(**one) for one in space]
        outcomes = [self._outcome(trial) for trial in earlier]
        self._optimiser.start(self._space, [Goal(**one) for one in goals], outcomes)
        self.is_started = True

    def ask(self, count: int) -> list[list[float]]:
        sets = list(self._optimiser.ask(count))
        for params in sets:
            is_whole = set(params) == {one.name for one in self._space}
            if not is_whole or not all(one.holds(params[one.name]) for one in self._space):
                raise InputError(f"the optimiser proposed {dict(params)}, outside {self._space}")
        return [
            [
                numbers[one.choices.index(params[one.name])] if numbers else float(params[one.name])
                for one, numbers in zip(self._space, self._numbers, strict=True)
            ]
            for params in sets
        ]

    def tell(self, text: str) -> None:
        self._optimiser.tell([self._outcome(trial) for trial in json.loads(text)])

    def _outcome(self, trial: dict[str, Any]) -> Outcome:
        params = {one.name: trial["params"][one.name] for one in self._space}
        values = None if trial["failure"] else list(trial["objectives"].values())
        return Outcome(params, values, trial["failure"])


def _bridge_to(sampler: str | Optimiser | None, seed: int) -> Bridge | None:
    if sampler in ("optuna", "tpe"):
        _arrays.need("optuna", "optuna")
        from lockstep.optuna import OptunaDriver

        sampler = OptunaDriver(seed=seed)
    if sampler is None or isinstance(sampler, str):
        return None
    if not all(hasattr(sampler, method) for method in ("start", "ask", "tell")):
        raise InputError(
            f"a {type(sampler).__name__} has no start, ask and tell; for Optuna's, pass "
            "OptunaDriver(optuna.create_study(sampler=..., direction=...))"
        )
    return Bridge(sampler)


def _space_texts(space: Mapping[str, Values | None]) -> list[str]:
    for values in space.values():
        if isinstance(values, tuple):
            raise InputError(
                f"`space`: {values} could be a range or a list; write 'low:high', or [a, b]"
            )
    return axes_of(space)


@lists_keywords("optimize")
def optimize(
    strategy: StrategyLike,
    data: Data = None,
    space: Mapping[str, Values | None] | None = None,
    params: Params | Path | None = None,
    *,
    sampler: str | Optimiser | None = None,
    study: Path | None = None,
    client: "Client | None" = None,
    **options: Unpack[_keywords.Optimize],
) -> Study:
    """Searches for the best parameters, and says whether they are luck.

    `space` is as in {"fast": "5:50", "mode": ["ema", "sma"], "slow": None}, where None is the
    declared range. `sampler` is one of the program's, "optuna", or an Optimiser.
    """
    bridge = _bridge_to(sampler, 1 if (seed := options.get("seed")) is None else seed)
    is_new = study is None or not pathlib.Path(study).exists()
    if bridge and is_new:
        options.setdefault("trials", _TRIALS_FROM_OUTSIDE)
    if data is None and not options.get("pairs"):
        raise InputError("give `data`, or `pairs` of the store; to resume, repeat the whole call")
    cluster, own_options = cluster_for(client, options)
    with tempfile.TemporaryDirectory(prefix="lockstep-") as folder, freeing(cluster):
        file = pathlib.Path(study or f"{folder}/study.db")
        keywords = strategy_options(strategy, params) | {
            "space": _space_texts(space or {}),
            "sampler": None if bridge else sampler,
            "study": file,
        }
        call = call_with("optimize", data, keywords | own_options)
        try:
            texts = run(call, lambda: _native.optimize(call, bridge, cluster))
        except Exception:
            # An optimiser that refuses to start must not leave an empty study in the way.
            if is_new and bridge and not bridge.is_started:
                file.unlink(missing_ok=True)
            raise
        return Study(*parsed(texts), read_trials(file))


def _windows_frame(windows: list[dict[str, Any]]) -> pd.DataFrame:
    def table(key: str) -> pd.DataFrame:
        return pd.DataFrame([window[key] or {} for window in windows])

    def metrics(key: str) -> pd.DataFrame:
        return table(key).reindex(columns=_native.metric_names).astype(float)

    times = {
        "train_start": [window["train"][0]["from"] for window in windows],
        "train_end": [window["train"][-1]["to"] for window in windows],
        "test_start": [window["test"]["from"] for window in windows],
        "test_end": [window["test"]["to"] for window in windows],
    }
    parts = [
        pd.DataFrame({key: pd.to_datetime(times[key], utc=True).as_unit("ms") for key in times}),
        table("params"),
        with_whole_counts(metrics("test_metrics")),
        metrics("train_metrics").add_prefix("train_"),
    ]
    return pd.concat(parts, axis=1).set_axis(pd.RangeIndex(1, len(windows) + 1, name="window"))


@lists_keywords("walkforward")
def walkforward(
    strategy: StrategyLike,
    data: Data = None,
    space: Mapping[str, Values | None] | None = None,
    params: Params | Path | None = None,
    *,
    sampler: str | None = None,
    **options: Unpack[_keywords.Walkforward],
) -> WalkForward:
    """Searches in one window after another, and trades each winner on the candles that follow.

    `space` is as for optimize(). `sampler` is sobol (the default), random, grid, de or nsga2.
    """
    if sampler in ("optuna", "tpe") or not isinstance(sampler, str | None):
        raise InputError(
            "`sampler`: a walk-forward takes only the engine's own, such as sobol or de"
        )
    keywords = strategy_options(strategy, params) | {
        "space": _space_texts(space or {}),
        "sampler": sampler,
    }
    call = call_with("walkforward", data, {**keywords, **options})
    texts, times, equity, held = run(call, lambda: _native.walkforward(call))
    found, summary = parsed(texts)
    opens = times_of(np.frombuffer(times, np.int64))
    return WalkForward(
        found,
        summary,
        _windows_frame(found["windows"]),
        pd.Series(np.frombuffer(equity), opens, name="equity", copy=True),
        pd.Series(np.frombuffer(held), opens, name="buy_and_hold", copy=True),
    )
