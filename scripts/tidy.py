#!/usr/bin/env python3
"""Runs clang-tidy on the sources named, or else on every unit that build/ compiles.

Nearly all of clang-tidy's time goes on library headers, so it checks a unit's sources together, as
the compiler does. They are pasted into one file and not included, because the analyser and several
checks look at the main file only. A unit is skipped when it has passed before with the same
contents, headers, flags and checks.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from bisect import bisect_right
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lockstep/clang-tidy"

ANALYSER = (
    # It gives up on a function after a tenth of its usual steps, to keep within CI's time.
    *("-analyzer-config", "max-nodes=20000"),
    # By default it skips a function that it has followed a call into, and a unit has many callers.
    "-analyzer-inlining-mode=all",
)


@dataclass(frozen=True)
class Unit:
    sources: tuple[Path, ...]
    flags: tuple[str, ...]
    build_folder: Path  # It has the same .clang-tidy above it as the sources have.


def run(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", check=False
    )


def compiled_units() -> list[Unit]:
    units = []
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        file = Path(entry["file"])
        sources = [file]
        if file.name.endswith("_unit.cpp"):  # See lockstep_unit() in cmake/Layer.cmake.
            sources = [file.parent / name for name in re.findall('"(.*)"', file.read_text())]
        words = shlex.split(entry["command"])
        flags, output = words[1 : words.index("-o")], words[words.index("-o") + 1]
        folder = Path(entry["directory"], output.partition("CMakeFiles")[0])
        units.append(Unit(tuple(map(Path.resolve, sources)), tuple(flags), folder))
    return units


def unit_of_one(file: Path, units: list[Unit]) -> Unit:
    for unit in units:
        if file.resolve() in unit.sources:
            return replace(unit, sources=(file.resolve(),))
    sys.exit(f"{file} is not compiled in build/; name a .cpp file, or configure again")


def paste(sources: tuple[Path, ...], file: Path) -> list[int]:
    """Writes the sources into one file, and returns the line at which each starts."""
    first_lines = []
    pasted = ""
    for source in sources:
        first_lines.append(pasted.count("\n") + 1)
        # The check for repeated includes starts afresh at a macro.
        pasted += f"{source.read_text()}\n#define LOCKSTEP_END_OF_SOURCE\n"
    file.write_text(pasted)
    return first_lines


def is_analyser_only(findings: str) -> bool:
    """Across a unit, the analyser follows calls deep into libraries and reports impossible paths.

    So the sources on such a path are checked again one at a time, and that result counts.
    """
    errors = re.findall(r": error: .*", findings)
    return bool(errors) and all("[clang-analyzer-" in error for error in errors)


def passes(unit: Unit) -> bool:
    flags = (
        *unit.flags,
        *(f"-iquote{folder}" for folder in sorted({source.parent for source in unit.sources})),
        *(word for option in ANALYSER for word in ("-Xclang", option)),
        "-ferror-limit=0",
        "-Wno-unknown-warning-option",
        "-Wno-unused-command-line-argument",
        # One source's names are not another's to shadow, and the build warns of real cases.
        "-Wno-shadow",
    )
    with tempfile.TemporaryDirectory(dir=unit.build_folder) as folder:
        file = Path(folder) / "unit.cpp"
        first_lines = paste(unit.sources, file)

        expanded = run("clang++-19", *flags, "-w", "-E", "-frewrite-includes", file).stdout
        checks = run("clang-tidy-19", "--dump-config", file, "--").stdout
        version = re.findall(".*version.*", run("clang-tidy-19", "--version").stdout)
        # Without the paths that vary, so that a fresh clone finds the results of another.
        inputs = f"{version}{checks}{flags}{expanded}".replace(folder, "").replace(str(ROOT), "")
        pass_mark = PASSES / hashlib.sha256(inputs.encode()).hexdigest()
        if pass_mark.exists():
            return True
        result = run("clang-tidy-19", "--quiet", file, "--", *flags)

    named: set[Path] = set()

    def place_in_source(place: re.Match[str]) -> str:
        index = bisect_right(first_lines, int(place[1])) - 1
        named.add(unit.sources[index])
        return f"{unit.sources[index]}:{int(place[1]) - first_lines[index] + 1}"

    findings = re.sub(rf"{re.escape(str(file))}:(\d+)", place_in_source, result.stdout)
    has_passed = result.returncode == 0
    if not has_passed and len(unit.sources) > 1 and named and is_analyser_only(findings):
        has_passed = all(passes(replace(unit, sources=(source,))) for source in sorted(named))
    elif not has_passed:
        print(findings, file=sys.stderr)
    if has_passed:
        pass_mark.touch()
    return has_passed


def main() -> None:
    units = compiled_units()
    if sys.argv[1:]:
        units = [unit_of_one(Path(name), units) for name in sys.argv[1:]]
    # The largest first, so that no core is left with one at the end.
    units.sort(key=lambda unit: len(unit.sources), reverse=True)
    PASSES.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, units))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
