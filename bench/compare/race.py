"""Times Lockstep and its rivals on one workload."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from .agreement import Tolerance, agreement
from .program import Lockstep, LockstepRun
from .report import Check, Section
from .rival_process import rival_process
from .workload import Run, Workload, spread_over

Result = TypeVar("Result")

ONE_THREAD = "Lockstep"
TWO_THREADS = "Lockstep, 2 threads"


@dataclass(frozen=True)
class Rival:
    name: str
    entry: str
    """The rival's entry point, as MODULE.FUNCTION under rivals/."""
    note: str
    lead: float = 1.0
    """How many times as fast Lockstep must be."""
    tolerance: Tolerance = field(default_factory=Tolerance)
    sample: tuple[int, ...] | None = None
    """How many values of each parameter it runs, if not all."""

    @property
    def tool(self) -> str:
        return self.name.split(",")[0]

    def share_of(self, workload: Workload) -> Workload:
        if self.sample is None:
            return workload
        axes = zip(workload.grid.items(), self.sample, strict=True)
        grid = {name: spread_over(values, count) for (name, values), count in axes}
        return replace(workload, grid=grid)


@dataclass(frozen=True)
class Race:
    workload: Workload
    rivals: tuple[Rival, ...]
    two_thread_gain: float | None = None
    memory_mib: float | None = None


def take_turns(
    contenders: Mapping[str, Callable[[], Result]], rounds: int
) -> dict[str, list[Result]]:
    """Times the contenders in turns, so that a drift in the machine's speed slows all alike."""
    results: dict[str, list[Result]] = {name: [] for name in contenders}
    for number in range(1, rounds + 1):
        print(f"round {number} of {rounds}", file=sys.stderr)
        for name, contender in contenders.items():
            results[name].append(contender())
    return results


def run_race(race: Race, lockstep: Lockstep, rounds: int) -> Section:
    workload = race.workload
    contenders: dict[str, Callable[[], Run]] = {ONE_THREAD: lambda: lockstep.sweep(workload)}
    if race.two_thread_gain is not None and len(os.sched_getaffinity(0)) > 1:
        contenders[TWO_THREADS] = lambda: lockstep.sweep(workload, threads=2)
    with ExitStack() as processes:
        for rival in race.rivals:
            print(f"preparing {rival.name}", file=sys.stderr)
            process = rival_process(rival.entry, rival.share_of(workload), lockstep.core)
            contenders[rival.name] = processes.enter_context(process)
        runs = take_turns(contenders, rounds)
    return _judged(race, runs)


def _judged(race: Race, runs: Mapping[str, list[Run]]) -> Section:
    best = {name: min(each, key=lambda run: run.seconds) for name, each in runs.items()}
    ours = best[ONE_THREAD]
    assert isinstance(ours, LockstepRun)
    section = Section(f"{_described(race.workload)}; {ours.candles:,} candles")
    section.notes.append(f"Lockstep ({ours.backend}) computes every sweep metric.")
    section.rows = [
        {
            "contender": name,
            "sets": len(run.outcomes),
            "seconds": run.seconds,
            "million_candles_a_second": run.rate / 1e6,
        }
        for name, run in best.items()
    ]

    trades = sum(outcome.trades for outcome in ours.outcomes.values()) / len(ours.outcomes)
    section.checks.append(Check("trades in the mean set", trades, "at least", 1))
    for rival in race.rivals:
        run = best[rival.name]
        relation: Literal["over", "at least"] = "over" if rival.lead == 1 else "at least"
        lead = Check(f"{rival.name}: Lockstep's lead", ours.rate / run.rate, relation, rival.lead)
        section.checks += [lead, *agreement(rival.name, run, ours, rival.tolerance)]
        sample = f" Sample: {_grid(rival.share_of(race.workload))}." if rival.sample else ""
        section.notes.append(f"{rival.name}: {rival.note}{sample}")

    if race.two_thread_gain is not None and TWO_THREADS in best:
        gain = best[TWO_THREADS].rate / ours.rate
        section.checks.append(Check("2 threads over 1", gain, "at least", race.two_thread_gain))
        section.checks += agreement("2 threads", best[TWO_THREADS], ours, Tolerance(equity=0))
    elif race.two_thread_gain is not None:
        section.notes.append("Two threads were not measured: there is only one core.")
    if race.memory_mib is not None:
        peak = max(
            run.peak_mib for each in runs.values() for run in each if isinstance(run, LockstepRun)
        )
        section.checks.append(Check("Lockstep's peak MiB", peak, "under", race.memory_mib))
    return section


def _grid(workload: Workload) -> str:
    return " x ".join(f"{name}={at[0]}:{at[-1]}:{at.step}" for name, at in workload.grid.items())


def _described(workload: Workload) -> str:
    files = workload.files
    data = files[0].name if len(files) == 1 else f"{len(files)} pairs, {workload.max_open} slots"
    fixed = ", ".join(f"{name}={value}" for name, value in workload.fixed.items())
    return f"{workload.strategy} on {data}: {_grid(workload)}, {fixed}"
