"""Runs the lockstep program, and measures it from outside."""

import csv
import io
import json
import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .workload import CASH, FEE, SLIPPAGE, BenchmarkError, Outcome, ParameterSet, Run, Workload

AVX2 = "avx2"
INSTRUCTION_SETS = {"avx512": "AVX-512", AVX2: "AVX2", "neon": "NEON", "portable": "portable"}
"""The values of --simd, and the names that results give them."""


@dataclass(frozen=True)
class Invocation:
    result: dict[str, Any]
    wall_seconds: float
    peak_mib: float


@dataclass(frozen=True)
class LockstepRun(Run):
    peak_mib: float
    backend: str
    digest: str


@dataclass(frozen=True)
class Lockstep:
    path: Path
    scratch: Path
    core: int
    simd: str = "portable"
    is_best: bool = False
    """Whether the processor has no faster instruction set."""

    @property
    def instruction_set(self) -> str:
        return INSTRUCTION_SETS[self.simd]

    def at_its_best(self, file: Path) -> "Lockstep":
        """The same program, with the instruction set that it picks when it is not told one."""
        probe = Workload("ema_cross", (file,), {"fast": range(5, 7)}, {})
        result = self._run([str(self.path), "sweep", *flags_of(probe), "--json"]).stdout
        detail = json.loads(result)["backend"]["detail"]
        for simd, name in INSTRUCTION_SETS.items():
            if name.lower() in detail.lower():
                return replace(self, simd=simd, is_best=True)
        raise BenchmarkError(f"cannot tell the instruction set of the back end {detail!r}")

    def sweep(self, workload: Workload, threads: int = 1) -> LockstepRun:
        table = self.scratch / "sweep.csv"
        done = self.invoke(["sweep", *flags_of(workload), "--out", str(table)], threads)
        outcomes = _outcomes(table.read_text(), workload)
        if set(outcomes) != set(workload.sets()):
            raise BenchmarkError("lockstep swept other sets than it was asked to")
        return _run_of(done, outcomes)

    def recorded_search(self, workload: Workload) -> LockstepRun:
        """Runs the workload's random search into a study, to learn its sets and their outcomes."""
        study = self.scratch / "study.db"
        study.unlink(missing_ok=True)
        done = self.invoke(["optimize", *flags_of(workload), "--study", str(study)])
        table = self._run([str(self.path), "study", "export", str(study)]).stdout
        return _run_of(done, _outcomes(table, workload))

    def search(self, workload: Workload, recorded: LockstepRun) -> LockstepRun:
        """Repeats that search with no study, so that the disk is not timed."""
        return _run_of(self.invoke(["optimize", *flags_of(workload)]), recorded.outcomes)

    def invoke(self, arguments: Sequence[str], threads: int = 1) -> Invocation:
        memory = self.scratch / "peak_kib"
        # GNU time measures the peak memory, as a direct child's would start at this process's size.
        command = ["time", "--format=%M", f"--output={memory}"]
        # Only one thread is pinned: for more, the scheduler knows which cores are siblings.
        if threads == 1:
            command += ["taskset", "--cpu-list", str(self.core)]
        command += [str(self.path), *arguments, "--simd", self.simd, "--threads", str(threads)]
        command += ["--json"]

        started = time.perf_counter()
        done = self._run(command)
        if " compiling " in done.stderr:
            # The peak was the compiler's. The strategy is in the cache now.
            started = time.perf_counter()
            done = self._run(command)
        wall_seconds = time.perf_counter() - started
        return Invocation(json.loads(done.stdout), wall_seconds, int(memory.read_text()) / 1024)

    def _run(self, command: Sequence[str]) -> subprocess.CompletedProcess[str]:
        # Each run gets a fresh record of searches, so that every run pays for recording its sweep.
        record = self.scratch / "searches.db"
        record.unlink(missing_ok=True)
        # This compares processor cores, so `auto` must find no GPU.
        environment = os.environ | {"LOCKSTEP_SEARCHES": str(record), "CUDA_VISIBLE_DEVICES": ""}
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, check=False, env=environment
            )
        except OSError as error:
            hint = ": install the package `time`" if command[0] == "time" else ""
            raise BenchmarkError(f"cannot run {command[0]} ({error.strerror}){hint}") from error
        if done.returncode != 0:
            raise BenchmarkError(f"{self.path} failed: {done.stderr.strip()}")
        return done


def _outcomes(table: str, workload: Workload) -> dict[ParameterSet, Outcome]:
    return {
        tuple(int(row[name]) for name in workload.grid): Outcome(
            int(row["trades"]), float(row["final_equity"])
        )
        for row in csv.DictReader(io.StringIO(table))
    }


def _run_of(done: Invocation, outcomes: Mapping[ParameterSet, Outcome]) -> LockstepRun:
    result = done.result
    backend, digest = result["backend"]["detail"], result["digest"]
    return LockstepRun(
        result["seconds"], result["candles"], outcomes, done.peak_mib, backend, digest
    )


def flags_of(workload: Workload) -> list[str]:
    flags = ["--strategy", workload.strategy, "--data", *map(str, workload.files)]
    flags += ["--cash", str(CASH), "--fee", str(FEE), "--slippage", str(SLIPPAGE)]
    flags += ["--max-open", str(workload.max_open)]
    flags += ["--backend", "simd" if workload.grid else "auto"]
    if workload.trials:
        flags += ["--sampler", "random", "--trials", str(workload.trials), "--min-trades", "0"]
    for name, values in workload.grid.items():
        axis = f"{name}={values[0]}:{values[-1]}:{values.step}"
        flags += ["--space" if workload.trials else "--grid", axis]
    for name, value in workload.fixed.items():
        flags += ["--set", f"{name}={value}"]
    return flags
