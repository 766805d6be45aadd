"""What an optimiser from outside Lockstep is given, and what it must be able to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from lockstep._options import Params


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
    """The values of the parameters that are searched."""
    values: list[float] | None
    """One for each goal, or None for a trial that cannot win."""
    failure: str | None


class Optimiser(Protocol):
    def start(
        self, space: Sequence[Dimension], goals: Sequence[Goal], earlier: Sequence[Outcome]
    ) -> None:
        """`earlier` holds the trials of a study that is resumed."""

    def ask(self, count: int) -> Sequence[Params]:
        """Proposes at most `count` sets. Proposing none ends the study."""

    def tell(self, outcomes: Sequence[Outcome]) -> None:
        """Takes the outcomes of the sets from the last ask(), in their order."""
