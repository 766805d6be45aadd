"""Times Lockstep beside numba loops, vectorbt and freqtrade, and checks that their work agrees."""

import argparse
import json
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from . import cases
from .markets import generated_pair
from .program import Lockstep
from .race import run_race
from .report import Section
from .scaling import run_scaling
from .workload import BenchmarkError

CASES = ("ema_cross", "channel_trend", "portfolio", "scaling")
RIVALS = ("numba", "vectorbt", "freqtrade")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench.sh",
        description=__doc__,
        epilog="Exit status: 1 if a target is missed or the work differs, 2 if it cannot be run.",
    )
    add = parser.add_argument
    add("file", nargs="?", type=Path, help="candles of one pair (default: a generated market)")
    add("--pairs", nargs="+", type=Path, metavar="FILE", help="the portfolio (default: generated)")
    add("--case", nargs="+", choices=CASES, default=CASES, help="what to run (default: all)")
    add(
        "--only",
        nargs="+",
        choices=("lockstep", *RIVALS),
        default=RIVALS,
        help="the rivals to run (default: all); Lockstep always runs",
    )
    add("--rounds", type=int, default=5, help="turns of each contender (default: %(default)s)")
    add(
        "--lockstep",
        type=Path,
        default=Path(__file__).parents[2] / "build" / "lockstep",
        metavar="PATH",
        help="the program to time (default: build/lockstep)",
    )
    add("--json", action="store_true", help="print one JSON object and nothing else")

    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for path in (options.lockstep, options.file, *(options.pairs or ())):
        if path is not None and not path.is_file():
            parser.error(f"there is no file {path}")
    return options


def run_cases(options: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, Section]]:
    lockstep = Lockstep(options.lockstep.resolve(), scratch, core=max(os.sched_getaffinity(0)))
    file = options.file or generated_pair(scratch, seed=0, length=175_000)
    pairs = options.pairs or [
        generated_pair(scratch, seed, length=6_000, hole_share=0.001) for seed in range(1, 11)
    ]
    races = {
        "ema_cross": cases.ema_cross(file),
        "channel_trend": cases.channel_trend(file),
        "portfolio": cases.portfolio(tuple(pairs)),
    }
    for name in dict.fromkeys(options.case):
        print(f"case {name}", file=sys.stderr)
        if name == "scaling":
            yield name, run_scaling(file, lockstep, options.rounds)
        else:
            rivals = tuple(rival for rival in races[name].rivals if rival.tool in options.only)
            yield name, run_race(replace(races[name], rivals=rivals), lockstep, options.rounds)


def describe_setup(rounds: int) -> dict[str, str | int]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "processor": next(models, platform.machine()),
        "cores": len(os.sched_getaffinity(0)),
        "rounds": rounds,
        "python": platform.python_version(),
        **{rival: version(rival) for rival in RIVALS},
    }


def main() -> int:
    options = parse_options()
    setup = describe_setup(options.rounds)
    if not options.json:
        print(", ".join(f"{name} {value}" for name, value in setup.items()), end="\n\n", flush=True)

    sections = {}
    try:
        with tempfile.TemporaryDirectory(prefix="lockstep-bench-") as scratch:
            for name, section in run_cases(options, Path(scratch)):
                sections[name] = section
                if not options.json:
                    print(section.as_text(), flush=True)
    except BenchmarkError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2

    checks = [check for section in sections.values() for check in section.checks]
    met = sum(check.met for check in checks)
    if options.json:
        results = {name: section.as_json() for name, section in sections.items()}
        print(json.dumps({"setup": setup, "cases": results, "met": met == len(checks)}, indent=2))
    else:
        print(f"{met} of {len(checks)} checks are met.")
    return 0 if met == len(checks) else 1


if __name__ == "__main__":
    sys.exit(main())
