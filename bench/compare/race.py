"""Times Lockstep and its rivals on one workload."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, TypeVar

from .agreement import Tolerance, agreement
from .program import Lockstep, LockstepRun
from .report import Check, Section
from .rival_process import rival_process
from .workload import Run, Workload, spread_over

Result = TypeVar("Result")


@dataclass(frozen=True)
class Rival:
    name: str
    entry: str
    """The rival's entry point, as MODULE.FUNCTION under rivals/."""
    note: str
    lead: float | None = None
    """How many times as fast Lockstep must be with AVX2, and with anything faster."""
    best_lead: float | None = None
    """The same, but only with the best instruction set that the processor has."""
    tolerance: Tolerance = field(default_factory=Tolerance)
    sample: tuple[int, ...] | None = None
    """How many values of each parameter the rival runs, if not all."""

    @property
    def tool(self) -> str:
        return self.name.split(",")[0]

    def lead_wanted(self, lockstep: Lockstep) -> float | None:
        if lockstep.is_best and self.best_lead is not None:
            return self.best_lead
        return self.lead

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
    languages: Mapping[str, str] = field(default_factory=dict)
    """The file of the workload's strategy in each language, unless it is a bundled one."""


class Entrant(NamedTuple):
    """One way of running the workload in Lockstep."""

    lockstep: Lockstep
    strategy: str
    language: str = ""
    threads: int = 1

    @property
    def name(self) -> str:
        threads = f"{self.threads} threads" if self.threads > 1 else ""
        parts = ("Lockstep", self.language, self.lockstep.instruction_set, threads)
        return ", ".join(filter(None, parts))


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


def run_race(race: Race, programs: Sequence[Lockstep], rounds: int) -> Section:
    """`programs` is Lockstep with each of the instruction sets to time, the fastest last."""
    entrants = _entrants(race, programs)
    workload, recorded = race.workload, None
    if workload.trials:
        recorded = programs[-1].recorded_search(replace(workload, strategy=entrants[0].strategy))
        workload = replace(workload, drawn=tuple(recorded.outcomes))

    contenders: dict[str, Callable[[], Run]] = {}
    for entrant in entrants:
        own = replace(workload, strategy=entrant.strategy)
        if recorded is None:
            contenders[entrant.name] = partial(entrant.lockstep.sweep, own, entrant.threads)
        else:
            contenders[entrant.name] = partial(entrant.lockstep.search, own, recorded)
    with ExitStack() as processes:
        for rival in race.rivals:
            print(f"preparing {rival.name}", file=sys.stderr)
            process = rival_process(rival.entry, rival.share_of(workload), programs[0].core)
            contenders[rival.name] = processes.enter_context(process)
        runs = take_turns(contenders, rounds)

    best = {name: min(each, key=lambda run: run.seconds) for name, each in runs.items()}
    section = _timings(workload, best)
    ours = [run for each in runs.values() for run in each if isinstance(run, LockstepRun)]
    digests = {run.digest for run in (*ours, recorded or ours[0])}
    section.checks.append(
        Check("Lockstep's digests", len(digests), "exactly", 1, detail=", ".join(sorted(digests)))
    )
    if race.memory_mib is not None:
        peak = max(run.peak_mib for run in ours)
        section.checks.append(Check("Lockstep's peak MiB", peak, "under", race.memory_mib))
    _judge_threads(section, race, entrants, best)
    for rival in race.rivals:
        _judge_rival(section, rival, entrants, best)
        sample = f" Sample: {_grid(rival.share_of(workload))}." if rival.sample else ""
        section.notes.append(f"{rival.name}: {rival.note}{sample}")
    return section


def _entrants(race: Race, programs: Sequence[Lockstep]) -> list[Entrant]:
    languages = race.languages or {"": race.workload.strategy}
    entrants = [
        Entrant(lockstep, strategy, language)
        for lockstep in programs
        for language, strategy in languages.items()
    ]
    if race.two_thread_gain is not None and len(os.sched_getaffinity(0)) > 1:
        entrants.append(entrants[-1]._replace(threads=2))
    return entrants


def _timings(workload: Workload, best: Mapping[str, Run]) -> Section:
    ours = next(iter(best.values()))
    section = Section(f"{_described(workload)}; {ours.candles:,} candles")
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
    section.notes.append("Lockstep computes every sweep metric.")
    if workload.trials:
        section.notes.append(
            "Lockstep runs `optimize --sampler random`, and the rivals are given its sets. Its"
            " seconds include sampling and leave out the verdict. A set that is drawn twice counts"
            " once, and the rivals run it once."
        )
    return section


def _judge_threads(
    section: Section, race: Race, entrants: Sequence[Entrant], best: Mapping[str, Run]
) -> None:
    if race.two_thread_gain is None:
        return
    if entrants[-1].threads == 1:
        section.notes.append("Two threads were not measured: there is only one core.")
        return
    gain = best[entrants[-1].name].rate / best[entrants[-2].name].rate
    section.checks.append(Check("2 threads over 1", gain, "at least", race.two_thread_gain))


def _judge_rival(
    section: Section, rival: Rival, entrants: Sequence[Entrant], best: Mapping[str, Run]
) -> None:
    run = best[rival.name]
    for entrant in entrants:
        if entrant.threads == 1:
            name, lead = f"{entrant.name} over {rival.name}", best[entrant.name].rate / run.rate
            wanted = rival.lead_wanted(entrant.lockstep)
            if wanted is None:
                section.figures[name] = lead
            else:
                section.checks.append(Check(name, lead, "at least", wanted))
    section.checks += agreement(rival.name, run, best[entrants[0].name], rival.tolerance)


def _grid(workload: Workload) -> str:
    return " x ".join(f"{name}={at[0]}:{at[-1]}:{at.step}" for name, at in workload.grid.items())


def _described(workload: Workload) -> str:
    files = workload.files
    data = files[0].name if len(files) == 1 else f"{len(files)} pairs, {workload.slots} slots"
    fixed = ", ".join(f"{name}={value}" for name, value in workload.fixed.items())
    drawn = f"{workload.trials:,} random sets of " if workload.trials else ""
    return f"{workload.strategy} on {data}: {drawn}{_grid(workload)}, {fixed}"
