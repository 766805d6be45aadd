"""How Lockstep's time and memory grow with candles, pairs and sets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .candles import read_candles
from .cases import EMA_EXITS, TYPICAL, TYPICAL_EXITS, TYPICAL_GRID, one_ema_cross
from .markets import repeated, rotated_copies
from .program import Invocation, Lockstep, flags_of
from .race import take_turns
from .report import Check, Section
from .workload import Workload

ABOUT_TENFOLD = 13.0
ABOUT_THE_SAME = 1.5
BACKTEST_SECONDS = 0.3
BACKTEST = "one backtest, whole command"


class Subject(NamedTuple):
    """A strategy, and the 512 sets of its smallest sweep."""

    name: str
    strategy: str
    grid: Mapping[str, range]
    exits: Mapping[str, float]
    more_periods: Mapping[str, range] | None = None
    """An axis ten times as long, which leaves the sets more series to share."""


SUBJECTS = (
    Subject(
        "ema_cross",
        "ema_cross",
        {"fast": range(5, 69, 4), "slow": range(70, 134, 2)},
        EMA_EXITS,
        {"slow": range(70, 390)},
    ),
    Subject("typical", TYPICAL["Python"], TYPICAL_GRID | {"buy_adx": range(20, 21)}, TYPICAL_EXITS),
)


class Step(NamedTuple):
    smaller: str
    larger: str
    time_limit: float | None
    memory_limit: float


STEPS = (
    Step("1 pair", "10 x candles", ABOUT_TENFOLD, ABOUT_TENFOLD),
    Step("1 pair", "10 x sets", ABOUT_TENFOLD, ABOUT_THE_SAME),
    Step("1 pair", "10 x periods", ABOUT_TENFOLD, ABOUT_THE_SAME),
    Step("1 pair", "10 pairs", None, ABOUT_TENFOLD),
    Step("2 pairs", "20 pairs", ABOUT_TENFOLD, ABOUT_TENFOLD),
)


def run_scaling(subject: Subject, file: Path, lockstep: Lockstep, rounds: int) -> Section:
    commands = _commands(subject, file, lockstep.scratch)
    runs = take_turns({name: partial(lockstep.invoke, at) for name, at in commands.items()}, rounds)
    seconds = {name: min(map(_seconds, each)) for name, each in runs.items()}
    peak_mib = {name: max(run.peak_mib for run in each) for name, each in runs.items()}
    candles = {name: each[0].result["candles"] for name, each in runs.items()}
    sets = {name: each[0].result.get("sets", 1) for name, each in runs.items()}

    section = Section(
        f"Scaling of {subject.name} from {file.name}, on one core with {lockstep.instruction_set}"
    )
    section.rows = [
        {
            "job": name,
            "candles": candles[name],
            "sets": sets[name],
            "seconds": seconds[name],
            "peak_mib": peak_mib[name],
        }
        for name in runs
    ]
    for smaller, larger, time_limit, memory_limit in STEPS:
        if larger not in runs:
            continue
        name = f"{larger} over {smaller}"
        work = candles[larger] * sets[larger] / (candles[smaller] * sets[smaller])
        time, memory = seconds[larger] / seconds[smaller], peak_mib[larger] / peak_mib[smaller]
        section.checks.append(Check(f"{name}: work", work, "exactly", 10))
        if time_limit is None:
            section.notes.append(
                f"{name} takes {time:.3g} times as long. That has no target, because one pair has"
                " a faster loop of its own."
            )
        else:
            section.checks.append(Check(f"{name}: time", time, "under", time_limit))
        section.checks.append(Check(f"{name}: memory", memory, "under", memory_limit))
    if BACKTEST in runs:
        whole = seconds[BACKTEST]
        section.checks.append(Check(f"{BACKTEST}: seconds", whole, "under", BACKTEST_SECONDS))
    section.notes.append(
        "More candles repeat the file. More pairs are copies that start at different points of it,"
        " with a slot each. More sets add ten nearby stops, and more periods are ten times as"
        " many slow averages. A sweep's seconds leave out loading."
    )
    return section


def _seconds(run: Invocation) -> float:
    return float(run.result["seconds"]) if "sets" in run.result else run.wall_seconds


def _commands(subject: Subject, file: Path, scratch: Path) -> dict[str, list[str]]:
    candles = read_candles(file)
    copies = rotated_copies(scratch, candles, 20)
    base = Workload(subject.strategy, copies[:1], subject.grid, subject.exits)

    def sweep_of(files: Sequence[Path]) -> list[str]:
        return ["sweep", *flags_of(replace(base, files=tuple(files), max_open=len(files)))]

    stop = subject.exits["stop"]
    stops = ",".join(f"{stop + step / 10_000:g}" for step in range(10))
    no_stop = replace(base, fixed={"target": subject.exits["target"]})
    commands = {
        "1 pair": sweep_of(copies[:1]),
        "10 x candles": sweep_of([repeated(scratch, candles, 10)]),
        # This axis comes first, so that the same sets are neighbours as in the smaller sweep.
        "10 x sets": ["sweep", "--grid", f"stop={stops}", *flags_of(no_stop)],
        "10 pairs": sweep_of(copies[::2]),
        "2 pairs": sweep_of(copies[::10]),
        "20 pairs": sweep_of(copies),
    }
    if subject.more_periods is not None:
        wider = replace(base, grid={**subject.grid, **subject.more_periods})
        commands["10 x periods"] = ["sweep", *flags_of(wider)]
    if subject.strategy == "ema_cross":
        commands[BACKTEST] = ["backtest", *flags_of(one_ema_cross(file))]
    return commands
