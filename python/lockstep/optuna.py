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

from lockstep._calls import InputError
from lockstep._search import Dimension, Goal, Outcome


def _distribution(dimension: Dimension) -> BaseDistribution:
    if dimension.choices:
        kind = int if dimension.whole else float
        return CategoricalDistribution([kind(choice) for choice in dimension.choices])
    if dimension.whole:
        return IntDistribution(int(dimension.low), int(dimension.high), log=dimension.log)
    return FloatDistribution(dimension.low, dimension.high, log=dimension.log)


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

    def start(
        self, space: Sequence[Dimension], goals: Sequence[Goal], earlier: Sequence[Outcome]
    ) -> None:
        directions: list[Any] = ["minimize" if goal.minimize else "maximize" for goal in goals]
        if self.study is None:
            # Without the liar, all the trials of a batch would crowd round one point.
            sampler = optuna.samplers.TPESampler(seed=self._seed + len(earlier), constant_liar=True)
            self.study = optuna.create_study(sampler=sampler, directions=directions)
        if [direction.name.lower() for direction in self.study.directions] != directions:
            raise InputError(f"Optuna's study must have directions={directions}")
        known = self.study.get_trials(False, (TrialState.COMPLETE, TrialState.PRUNED))
        if len(known) > len(earlier):
            raise InputError(
                f"Optuna's study has {len(known)} trials and Lockstep's {len(earlier)}, so the "
                "verdict would not count them all; resume that study, or begin both anew"
            )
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

    def ask(self, count: int) -> list[dict[str, float]]:
        assert self.study is not None
        self._asked = [self.study.ask(self._space) for _ in range(count)]
        return [trial.params for trial in self._asked]

    def tell(self, outcomes: Sequence[Outcome]) -> None:
        assert self.study is not None
        for trial, outcome in zip(self._asked, outcomes, strict=True):
            self.study.tell(trial, outcome.values, _state(outcome))
