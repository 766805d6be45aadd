"""Times Monte Carlo beside that of another lockstep program, such as an earlier release."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .cases import one_ema_cross
from .program import Lockstep, flags_of
from .race import take_turns
from .report import Check, Section

MODELS = ("bootstrap", "gbm")
PATHS = 256
LEAD = 3.0
"""Over release 5723174, which ran one path at a time."""


class Simulation(NamedTuple):
    seconds: float
    candles: int
    backend: str
    results: tuple[str, str]
    """The digest, and the table of each path's metrics."""


def run_monte_carlo(
    model: str, file: Path, programs: Sequence[Lockstep], baseline: Path | None, rounds: int
) -> Section:
    contenders = {}
    for lockstep in programs:
        contenders[f"Lockstep, {lockstep.instruction_set}"] = lockstep
        if baseline is not None:
            other = replace(lockstep, path=baseline.resolve())
            contenders[f"baseline, {lockstep.instruction_set}"] = other
    turns = {name: partial(_simulate, each, model, file) for name, each in contenders.items()}
    runs = take_turns(turns, rounds)
    best = {name: min(each, key=lambda run: run.seconds) for name, each in runs.items()}

    section = Section(f"Monte Carlo of ema_cross on {file.name}: {PATHS} paths of {model}")
    section.rows = [
        {
            "contender": name,
            "back_end": run.backend,
            "seconds": run.seconds,
            "million_candles_a_second": run.candles * PATHS / run.seconds / 1e6,
        }
        for name, run in best.items()
    ]
    results = {run.results for each in runs.values() for run in each}
    digests = ", ".join(sorted(digest for digest, _ in results))
    section.checks.append(Check("distinct results", len(results), "exactly", 1, detail=digests))
    if baseline is None:
        section.notes.append("No lead was measured: name another program with --baseline.")
        return section
    for name in (lockstep.instruction_set for lockstep in programs):
        lead = best[f"baseline, {name}"].seconds / best[f"Lockstep, {name}"].seconds
        section.checks.append(Check(f"Lockstep, {name} over the baseline", lead, "at least", LEAD))
    section.notes.append(f"The baseline is {baseline}. The target is meant for release 5723174.")
    return section


def _simulate(lockstep: Lockstep, model: str, file: Path) -> Simulation:
    table = lockstep.scratch / "paths.csv"
    flags = ["--model", model, "--paths", str(PATHS), "--out", str(table)]
    result = lockstep.invoke(["montecarlo", *flags_of(one_ema_cross(file)), *flags]).result
    results = (result["digest"], table.read_text())
    return Simulation(result["seconds"], result["candles"], result["backend"]["detail"], results)
