"""Times Lockstep beside numba loops, vectorbt and freqtrade, and checks that their work agrees."""

import argparse
import itertools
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
from .markets import HOURLY, generated_pair
from .monte_carlo import MODELS, run_monte_carlo
from .program import AVX2, Lockstep
from .race import Race, run_race
from .report import Section
from .scaling import SUBJECTS, run_scaling
from .workload import BenchmarkError

CASES = ("ema_cross", "channel_trend", "portfolio", "typical", "shuffled", "monte_carlo", "scaling")
RIVALS = ("numba", "vectorbt", "freqtrade")
LANGUAGES = {"python": "Python", "cpp": "C++"}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench.sh",
        description=__doc__,
        epilog="Exit status: 1 if a target is missed or the work differs, 2 if it cannot be run.",
    )
    add = parser.add_argument
    add("file", nargs="?", type=Path, help="candles of one pair (default: a generated market)")
    add("--pairs", nargs="+", type=Path, metavar="FILE", help="the portfolio (default: generated)")
    add(
        "--typical",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="the pairs of the cases typical and shuffled (default: eight generated ones)",
    )
    add("--case", nargs="+", choices=CASES, default=CASES, help="what to run (default: all)")
    add(
        "--only",
        nargs="+",
        choices=("lockstep", *RIVALS),
        default=RIVALS,
        help="the rivals to run (default: all); Lockstep always runs",
    )
    add(
        "--simd",
        choices=(AVX2, "best"),
        help="only this instruction set (default: AVX2, and the best that the processor has)",
    )
    add("--language", choices=LANGUAGES, help="only this form of the typical strategy")
    add("--rounds", type=int, default=5, help="turns of each contender (default: %(default)s)")
    add(
        "--lockstep",
        type=Path,
        default=Path(__file__).parents[2] / "build" / "lockstep",
        metavar="PATH",
        help="the program to time (default: build/lockstep)",
    )
    add(
        "--baseline",
        type=Path,
        metavar="PATH",
        help="another lockstep program, beside which Monte Carlo is timed",
    )
    add("--json", action="store_true", help="print one JSON object and nothing else")

    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    files = (options.file, *(options.pairs or ()), *(options.typical or ()))
    for path in (options.lockstep, options.baseline, *files):
        if path is not None and not path.is_file():
            parser.error(f"there is no file {path}")
    return options


def programs_to_time(options: argparse.Namespace, scratch: Path) -> list[Lockstep]:
    """Lockstep with each instruction set that is asked for, the fastest last."""
    lockstep = Lockstep(options.lockstep.resolve(), scratch, core=max(os.sched_getaffinity(0)))
    best = lockstep.at_its_best(generated_pair(scratch, seed=0, length=100))
    if best.simd == AVX2 or options.simd == "best":
        return [best]
    avx2 = replace(lockstep, simd=AVX2)
    if options.simd == AVX2:
        return [avx2]
    return [avx2, best] if best.simd == "avx512" else [best]


def race_of(name: str, options: argparse.Namespace, file: Path, scratch: Path) -> Race:
    if name == "ema_cross":
        return cases.ema_cross(file)
    if name == "channel_trend":
        return cases.channel_trend(file)
    if name == "portfolio":
        generated = (generated_pair(scratch, seed, 6_000, 0.001) for seed in range(1, 11))
        return cases.portfolio(tuple(options.pairs or generated))
    generated = (generated_pair(scratch, seed, 26_280, 0.0005, HOURLY) for seed in range(11, 19))
    files = tuple(options.typical or generated)
    race = cases.typical(files) if name == "typical" else cases.shuffled(files)
    if options.language is None:
        return race
    language = LANGUAGES[options.language]
    return replace(race, languages={language: race.languages[language]})


def run_cases(options: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, Section]]:
    programs, rounds = programs_to_time(options, scratch), options.rounds
    file = options.file or generated_pair(scratch, seed=0, length=175_000)
    for name in dict.fromkeys(options.case):
        print(f"case {name}", file=sys.stderr)
        if name == "scaling":
            for subject, lockstep in itertools.product(SUBJECTS, programs):
                section = run_scaling(subject, file, lockstep, rounds)
                yield f"{name}, {subject.name}, {lockstep.instruction_set}", section
        elif name == "monte_carlo":
            for model in MODELS:
                section = run_monte_carlo(model, file, programs, options.baseline, rounds)
                yield f"{name}, {model}", section
        else:
            race = race_of(name, options, file, scratch)
            rivals = tuple(rival for rival in race.rivals if rival.tool in options.only)
            yield name, run_race(replace(race, rivals=rivals), programs, rounds)


def describe_setup(options: argparse.Namespace) -> dict[str, str | int]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "processor": next(models, platform.machine()),
        "cores": len(os.sched_getaffinity(0)),
        "rounds": options.rounds,
        "python": platform.python_version(),
        **{rival: version(rival) for rival in RIVALS if rival in options.only},
    }


def main() -> int:
    options = parse_options()
    setup = describe_setup(options)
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
