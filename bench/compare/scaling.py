"""How Lockstep's time and memory grow with candles, pairs and sets."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .candles import read_candles
from .cases import EMA_EXITS
from .markets import repeated, rotated_copies
from .program import Invocation, Lockstep, flags_of
from .race import take_turns
from .report import Check, Section
from .workload import Workload

GRID = {"fast": range(5, 69, 4), "slow": range(70, 134, 2)}
ABOUT_TENFOLD = 13.0
ABOUT_THE_SAME = 1.5
BACKTEST_SECONDS = 0.3
BACKTEST = "one backtest, whole command"


class Step(NamedTuple):
    smaller: str
    larger: str
    time_limit: float | None
    memory_limit: float


STEPS = (
    Step("1 pair", "10 x candles", ABOUT_TENFOLD, ABOUT_TENFOLD),
    Step("1 pair", "10 x sets", ABOUT_TENFOLD, ABOUT_THE_SAME),
    Step("1 pair", "10 pairs", None, ABOUT_TENFOLD),
    Step("2 pairs", "20 pairs", ABOUT_TENFOLD, ABOUT_TENFOLD),
)


def run_scaling(file: Path, lockstep: Lockstep, rounds: int) -> Section:
    commands = _commands(file, lockstep.scratch)
    runs = take_turns({name: partial(lockstep.invoke, at) for name, at in commands.items()}, rounds)
    seconds = {name: min(map(_seconds, each)) for name, each in runs.items()}
    peak_mib = {name: max(run.peak_mib for run in each) for name, each in runs.items()}
    candles = {name: each[0].result["candles"] for name, each in runs.items()}
    sets = {name: each[0].result.get("sets", 1) for name, each in runs.items()}

    section = Section(f"Scaling of ema_cross from {file.name}, on one core")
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
    section.checks.append(
        Check(f"{BACKTEST}: seconds", seconds[BACKTEST], "under", BACKTEST_SECONDS)
    )
    section.notes.append(
        "More candles repeat the file. More pairs are copies that start at different points of it,"
        " with a slot each. More sets add ten nearby stops. A sweep's seconds leave out loading."
    )
    return section


def _seconds(run: Invocation) -> float:
    return float(run.result["seconds"]) if "sets" in run.result else run.wall_seconds


def _commands(file: Path, scratch: Path) -> dict[str, list[str]]:
    candles = read_candles(file)
    copies = rotated_copies(scratch, candles, 20)
    base = Workload("ema_cross", copies[:1], GRID, EMA_EXITS)

    def sweep_of(files: Sequence[Path]) -> list[str]:
        return ["sweep", *flags_of(replace(base, files=tuple(files), max_open=len(files)))]

    no_stop = replace(base, fixed={"target": EMA_EXITS["target"]})
    one_set = replace(base, files=(file,), grid={}, fixed={"fast": 20, "slow": 100, **EMA_EXITS})
    return {
        "1 pair": sweep_of(copies[:1]),
        "10 x candles": sweep_of([repeated(scratch, candles, 10)]),
        # This axis comes first, so that the same periods are neighbours as in the smaller sweep.
        "10 x sets": ["sweep", "--grid", "stop=0.02:0.0209:0.0001", *flags_of(no_stop)],
        "10 pairs": sweep_of(copies[::2]),
        "2 pairs": sweep_of(copies[::10]),
        "20 pairs": sweep_of(copies),
        BACKTEST: ["backtest", *flags_of(one_set)],
    }
