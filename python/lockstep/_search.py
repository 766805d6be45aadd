"""Studies, by Lockstep's samplers or by any optimiser that can ask and tell."""

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Unpack

from lockstep import _arrays, _native
from lockstep._calls import InputError, assignments, run
from lockstep._cluster import cluster_for
from lockstep._files import read_trials
from lockstep._frames import Data, call_with
from lockstep._options import Params, Path, SearchOptions, Values
from lockstep._results import Study, parsed

if TYPE_CHECKING:
    from distributed import Client

# An optimiser in Python takes milliseconds a trial, where the engine's own take microseconds.
_TRIALS_FROM_OUTSIDE = 512


@dataclass(frozen=True)
class Dimension:
    """A parameter to search: one of `choices` if there are any, or else from `low` to `high`."""

    name: str
    low: float
    high: float
    whole: bool
    log: bool
    choices: Sequence[float]

    def holds(self, value: float) -> bool:
        return value in self.choices if self.choices else self.low <= value <= self.high


@dataclass(frozen=True)
class Goal:
    name: str
    minimize: bool


@dataclass(frozen=True)
class Outcome:
    params: dict[str, float]
    """Those that are searched."""
    values: list[float] | None
    """One for each goal, or None for a trial that cannot win."""
    failure: str | None


class Optimiser(Protocol):
    def start(
        self, space: Sequence[Dimension], goals: Sequence[Goal], earlier: Sequence[Outcome]
    ) -> None:
        """`earlier` holds the trials of a study that is resumed."""

    def ask(self, count: int) -> Sequence[Params]:
        """At most `count` sets. None at all ends the study."""

    def tell(self, outcomes: Sequence[Outcome]) -> None:
        """Those of the last ask(), in its order."""


class Bridge:
    """An Optimiser, as the engine calls it."""

    def __init__(self, optimiser: Optimiser) -> None:
        self._optimiser = optimiser
        self._space: list[Dimension] = []

    def start(self, text: str) -> None:
        space, goals, earlier = json.loads(text)
        self._space = [Dimension(**one) for one in space]
        outcomes = [self._outcome(trial) for trial in earlier]
        self._optimiser.start(self._space, [Goal(**one) for one in goals], outcomes)

    def ask(self, count: int) -> list[list[float]]:
        sets = list(self._optimiser.ask(count))
        for params in sets:
            is_whole = set(params) == {one.name for one in self._space}
            if not is_whole or not all(one.holds(params[one.name]) for one in self._space):
                raise InputError(f"the optimiser proposed {dict(params)}, outside {self._space}")
        return [[float(params[one.name]) for one in self._space] for params in sets]

    def tell(self, text: str) -> None:
        self._optimiser.tell([self._outcome(trial) for trial in json.loads(text)])

    def _outcome(self, trial: dict[str, Any]) -> Outcome:
        params = {one.name: trial["params"][one.name] for one in self._space}
        values = None if trial["failure"] else list(trial["objectives"].values())
        return Outcome(params, values, trial["failure"])


def _space_words(space: Mapping[str, Values | None]) -> list[str]:
    words = []
    for name, values in space.items():
        if isinstance(values, tuple):
            raise InputError(
                f"`space`: {values} could be a range or a list; write 'low:high', or [a, b]"
            )
        words += [name] if values is None else assignments({name: values})
    return words


def optimize(
    strategy: Path,
    data: Data = None,
    space: Mapping[str, Values | None] | None = None,
    params: Params | None = None,
    *,
    sampler: str | Optimiser | None = None,
    study: Path | None = None,
    client: "Client | None" = None,
    **options: Unpack[SearchOptions],
) -> Study:
    """Searches for the best parameters, and says whether they are luck.

    `space` is as in {"fast": "5:50", "stop": [0, 0.02], "slow": None}, where None is the declared
    range. `sampler` is one of the program's, "optuna", or an Optimiser.
    """
    if sampler == "optuna":
        _arrays.need("optuna", "optuna")
        from lockstep.optuna import OptunaDriver

        sampler = OptunaDriver(seed=options.get("seed", 1))
    bridge = None if sampler is None or isinstance(sampler, str) else Bridge(sampler)
    if bridge and not options.get("resume"):
        options.setdefault("trials", _TRIALS_FROM_OUTSIDE)
    with (
        tempfile.TemporaryDirectory(prefix="lockstep-") as folder,
        cluster_for(client, options) as (cluster, own_options),
    ):
        file = os.fspath(study or f"{folder}/study.db")
        flags: dict[str, object] = {
            "strategy": strategy,
            "set": assignments(params),
            "space": _space_words(space or {}),
            "sampler": None if bridge else sampler,
            "study": file,
        }
        call = call_with("optimize", data, flags | own_options)
        texts = run(call, lambda: _native.optimize(call, bridge, cluster))
        return Study(*parsed(texts), read_trials(file))
