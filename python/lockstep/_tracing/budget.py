"""Limits the work of one trace, so that a strategy which multiplies its cases
is refused quickly.
"""

from lockstep._tracing.refusal import Refusal

MOST_STEPS = 500_000
MOST_ROUNDS = 300_000
_steps = _rounds = 0


def renew() -> None:
    global _steps, _rounds
    _steps = _rounds = 0


def count_round() -> None:
    """Counts a call or a round of a loop, which takes time even if it makes no node."""
    global _rounds
    _rounds += 1
    if _rounds > MOST_ROUNDS:
        raise Refusal(
            f"loops and calls are written out in full, and there are more than {MOST_ROUNDS}"
        )


def is_spent() -> bool:
    return _steps > MOST_STEPS or _rounds > MOST_ROUNDS


def spend() -> None:
    """Counts a new node or a branch."""
    global _steps
    _steps += 1
    if is_spent():
        raise Refusal(
            "the strategy has too many cases to write out; simplify its conditions or loops"
        )
