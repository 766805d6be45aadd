"""Runs the lockstep program, and measures it from outside."""

import csv
import json
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .workload import CASH, FEE, SLIPPAGE, BenchmarkError, Outcome, Run, Workload


@dataclass(frozen=True)
class Invocation:
    result: dict[str, Any]
    wall_seconds: float
    peak_mib: float


@dataclass(frozen=True)
class LockstepRun(Run):
    peak_mib: float
    backend: str


@dataclass(frozen=True)
class Lockstep:
    path: Path
    scratch: Path
    core: int

    def sweep(self, workload: Workload, threads: int = 1) -> LockstepRun:
        table = self.scratch / "sweep.csv"
        done = self.invoke(["sweep", *flags_of(workload), "--out", str(table)], threads)
        with table.open() as file:
            outcomes = {
                tuple(int(row[name]) for name in workload.grid): Outcome(
                    int(row["trades"]), float(row["final_equity"])
                )
                for row in csv.DictReader(file)
            }
        if set(outcomes) != set(workload.sets()):
            raise BenchmarkError("lockstep swept other sets than it was asked to")
        result = done.result
        return LockstepRun(
            result["seconds"],
            result["candles"],
            outcomes,
            done.peak_mib,
            result["backend"]["detail"],
        )

    def invoke(self, arguments: Sequence[str], threads: int = 1) -> Invocation:
        memory = self.scratch / "peak_kib"
        # GNU time measures it, as a direct child's peak would start at this process's size.
        command = ["time", "--format=%M", f"--output={memory}"]
        # More threads are left to the scheduler, which knows which cores are siblings.
        if threads == 1:
            command += ["taskset", "--cpu-list", str(self.core)]
        command += [str(self.path), *arguments, "--threads", str(threads), "--json"]

        # Each run gets a fresh record of searches, so that all pay to add their sweep.
        record = self.scratch / "searches.db"
        record.unlink(missing_ok=True)
        environment = os.environ | {"LOCKSTEP_SEARCHES": str(record)}

        started = time.perf_counter()
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, check=False, env=environment
            )
        except FileNotFoundError as error:
            raise BenchmarkError("GNU time is missing: install the package `time`") from error
        wall_seconds = time.perf_counter() - started
        if done.returncode != 0:
            raise BenchmarkError(f"{arguments[0]} failed: {done.stderr.strip()}")
        return Invocation(json.loads(done.stdout), wall_seconds, int(memory.read_text()) / 1024)


def flags_of(workload: Workload) -> list[str]:
    flags = ["--strategy", workload.strategy, "--data", *map(str, workload.files)]
    flags += ["--cash", str(CASH), "--fee", str(FEE), "--slippage", str(SLIPPAGE)]
    flags += ["--max-open", str(workload.max_open)]
    if workload.grid:
        # `auto` may take a GPU, and this compares processor cores.
        flags += ["--backend", "simd"]
    for name, values in workload.grid.items():
        flags += ["--grid", f"{name}={values[0]}:{values[-1]}:{values.step}"]
    for name, value in workload.fixed.items():
        flags += ["--set", f"{name}={value}"]
    return flags
