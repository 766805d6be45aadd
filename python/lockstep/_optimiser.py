"""What an optimiser from outside Lockstep is given, and what it must be able to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from lockstep._options import Params, Value


@dataclass(frozen=True)
class Dimension:
    """A parameter to search: one of `choices` if there are any, or else from `low` to `high`."""

    name: str
    low: float
    high: float
    whole: bool
    log: bool
    choices: Sequence[Value]
    """Numbers, or False and True for a switch, or the names of a choice."""
    step: float = 0
    """The distance between the values of a range of fractions, if the strategy declares one."""

    def holds(self, value: Value) -> bool:
        if self.choices:
            return value in self.choices
        return not isinstance(value, str) and self.low <= value <= self.high


@dataclass(frozen=True)
class Goal:
    name: str
    minimize: bool


@dataclass(frozen=True)
class Outcome:
    params: dict[str, Any]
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
