"""Decides whether two contenders did comparable work."""

import math
from dataclasses import dataclass

from .report import Check
from .workload import Run


@dataclass(frozen=True)
class Tolerance:
    trades: float = 0.0
    """How far a set's trade count may be from Lockstep's, as a share of it."""
    equity: float = 1e-9
    """How far a set's final equity may be from Lockstep's, as a share of it."""
    sets: float = 0.0
    """The share of sets that may exceed these two tolerances."""


def agreement(name: str, run: Run, reference: Run, tolerance: Tolerance) -> list[Check]:
    pairs = [(outcome, reference.outcomes[values]) for values, outcome in run.outcomes.items()]
    trade_gaps = [abs(one.trades - other.trades) / max(other.trades, 1) for one, other in pairs]
    equity_gaps = [abs(one.final_equity / other.final_equity - 1) for one, other in pairs]
    alike = sum(
        trades <= tolerance.trades and equity <= tolerance.equity
        for trades, equity in zip(trade_gaps, equity_gaps, strict=True)
    )
    detail = (
        f"worst trade count {max(trade_gaps):.2g} off (limit {tolerance.trades:g}),"
        f" equity {max(equity_gaps):.2g} ({tolerance.equity:g})"
    )
    needed = math.ceil(len(pairs) * (1 - tolerance.sets))
    checks = [Check(f"{name}: sets that agree", alike, "at least", needed, detail=detail)]
    if run.candles != reference.candles:
        checks.append(Check(f"{name}: candles read", run.candles, "exactly", reference.candles))
    return checks
