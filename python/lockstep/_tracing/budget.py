"""Limits the work of one trace, so that a strategy which multiplies its cases
is refused quickly.
"""

from lockstep._tracing.refusal import Refusal

MOST_STEPS = 500_000
_steps = 0


def renew() -> None:
    global _steps
    _steps = 0


def is_spent() -> bool:
    return _steps > MOST_STEPS


def spend() -> None:
    """Counts a new node or a branch."""
    global _steps
    _steps += 1
    if is_spent():
        raise Refusal(
            "the strategy has too many cases to write out; simplify its conditions or loops"
        )
