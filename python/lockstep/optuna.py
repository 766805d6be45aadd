"""Drives a study with Optuna, a batch at a time."""

from collections.abc import Sequence
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import TrialState

from lockstep._calls import InputError, raise_if_stopped
from lockstep._optimiser import Dimension, Goal, Outcome


def _distribution(dimension: Dimension) -> BaseDistribution:
    if dimension.choices:
        return CategoricalDistribution(dimension.choices)
    if dimension.whole:
        return IntDistribution(int(dimension.low), int(dimension.high), log=dimension.log)
    return FloatDistribution(
        dimension.low, dimension.high, log=dimension.log, step=dimension.step or None
    )


def _params(trial: optuna.Trial | optuna.trial.FrozenTrial) -> dict[str, Any]:
    """Optuna adds up steps, which leaves values such as 0.30000000000000004."""
    stepped = {name for name, one in trial.distributions.items() if getattr(one, "step", None)}
    return {
        name: round(value, 12) if name in stepped else value for name, value in trial.params.items()
    }


def _state(outcome: Outcome) -> TrialState:
    # Samplers ignore a failed trial, and learn to avoid a pruned one.
    return TrialState.PRUNED if outcome.values is None else TrialState.COMPLETE


class OptunaDriver:
    """Pass it as `sampler` to lockstep.optimize(). By default it searches with TPE.

    `study` is Optuna's own, for its plots. Give one to choose its sampler or its storage.
    """

    def __init__(self, study: optuna.Study | None = None, *, seed: int = 1) -> None:
        self.study = study
        self._seed = seed
        self._space: dict[str, BaseDistribution] = {}
        self._asked: list[optuna.Trial] = []
        self._unstored: list[dict[str, Any]] = []
        self._is_exhausted = False

    def start(
        self, space: Sequence[Dimension], goals: Sequence[Goal], earlier: Sequence[Outcome]
    ) -> None:
        directions: list[Any] = ["minimize" if goal.minimize else "maximize" for goal in goals]
        if self.study is None:
            # Without constant_liar, all the trials of a batch would crowd round one point.
            sampler = optuna.samplers.TPESampler(seed=self._seed + len(earlier), constant_liar=True)
            self.study = optuna.create_study(sampler=sampler, directions=directions)
        if [direction.name.lower() for direction in self.study.directions] != directions:
            raise InputError(f"Optuna's study must have directions={directions}")
        for left in self.study.get_trials(False, (TrialState.RUNNING,)):
            self.study.tell(left.number, state=TrialState.FAIL)
        known = self.study.get_trials(False, (TrialState.COMPLETE, TrialState.PRUNED))
        if any(_params(one) != other.params for one, other in zip(known, earlier, strict=False)):
            raise InputError("Optuna's study has other trials than Lockstep's; give a new one")
        # After a crash Optuna may be ahead. The verdict must count all that it has seen.
        self._unstored = [_params(trial) for trial in known[len(earlier) :]]
        self._is_exhausted = False
        self._space = {dimension.name: _distribution(dimension) for dimension in space}
        self.study.add_trials(
            optuna.trial.create_trial(
                params=outcome.params,
                distributions=self._space,
                values=outcome.values,
                state=_state(outcome),
            )
            for outcome in earlier[len(known) :]
        )

    def ask(self, count: int) -> list[dict[str, Any]]:
        assert self.study is not None
        self._asked = []
        if self._unstored or self._is_exhausted:
            again, self._unstored = self._unstored[:count], self._unstored[count:]
            return again
        for _ in range(count):
            raise_if_stopped()
            self._asked.append(self.study.ask(self._space))
        return [_params(trial) for trial in self._asked]

    def tell(self, outcomes: Sequence[Outcome]) -> None:
        assert self.study is not None
        for trial, outcome in zip(self._asked, outcomes, strict=False):
            try:
                self.study.tell(trial, outcome.values, _state(outcome))
            except RuntimeError as error:
                # A sampler such as the grid says that it has no more sets by calling Study.stop(),
                # which fails here. Optuna gives that failure no type of its own.
                if "Study.stop" not in str(error):
                    raise
                self._is_exhausted = True
