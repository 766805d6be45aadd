#!/usr/bin/env python3
"""Times a study of a million trials, and races the samplers at an equal budget.

Usage: bench/optimiser.py build/lockstep CANDLES.csv[.gz]. Exits with 1 when a target is missed.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

SEEDS = range(1, 21)
BUDGET = 2048
SIX_RANGES = [
    "period=5:200:log",
    "multiple=1:10",
    "size=0.05:1",
    "add_gain=0.002:0.2:log",
    "most_entries=1:8",
    "overbought=50:100",
]


def optimize(program: str, candles: str, *flags: str) -> dict[str, Any]:
    command = [program, "optimize", "--json", "--data", candles, *flags]
    unrecorded = os.environ | {"LOCKSTEP_SEARCHES": "off"}
    result: dict[str, Any] = json.loads(subprocess.check_output(command, env=unrecorded))
    return result


def meets(target: str, measured: float, most: float) -> bool:
    print(f"{target}: {measured:.3g} against {most:g}, {'met' if measured < most else 'MISSED'}")
    return measured < most


def time_a_million(program: str, candles: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        result = optimize(program, candles, "--trials", "1000000", "--study", f"{folder}/study.db")
        seconds = time.monotonic() - started
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    timing = result["timing"]
    overhead = (timing["sampling"] + timing["storage"]) / result["seconds"]
    print(f"Search {result['seconds']:.1f} s, verdict {timing['luck']:.1f} s")
    print("Tenths:", " ".join(f"{tenth:.2f}" for tenth in timing["tenths"]))
    return all(
        [
            meets("Seconds in all", seconds, 90),
            meets("Peak MiB", peak, 512),
            meets("Share of sampling and storage", overhead, 0.2),
            # On a shared machine, two tenths of a run differ by 10% even with equal work.
            meets("Last tenth over first", timing["tenths"][-1] / timing["tenths"][0], 1.1),
        ]
    )


def race_samplers(program: str, candles: str) -> bool:
    def best_sharpes(*sampler: str) -> list[float]:
        flags = ["--strategy", "trend_pyramid", "--trials", str(BUDGET), "--space", *SIX_RANGES]
        results = (
            optimize(program, candles, *flags, "--seed", str(seed), "--sampler", *sampler)
            for seed in SEEDS
        )
        return [result["best"]["metrics"]["sharpe"] for result in results]

    by_chance = best_sharpes("random")
    all_ahead = True
    for sampler in ("random", "sobol", "sobol --narrow", "de", "nsga2"):
        sharpes = by_chance if sampler == "random" else best_sharpes(*sampler.split())
        wins = sum(own > other for own, other in zip(sharpes, by_chance, strict=True))
        print(
            f"{sampler:<15} median {statistics.median(sharpes):.3f}, worst {min(sharpes):.3f},"
            f" ahead of random on {wins} of {len(SEEDS)} seeds"
        )
        # By chance alone, a sampler would win on 15 or more of the 20 seeds once in 48 races.
        all_ahead &= sampler in ("random", "sobol") or wins >= 15
    return all_ahead


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(0 if all([time_a_million(*sys.argv[1:]), race_samplers(*sys.argv[1:])]) else 1)
