#!/usr/bin/env python3
"""Runs clang-tidy on the sources named, or else on all that build/ compiles.

A source is skipped when it has passed before with the same contents, headers, flags and checks.
Nearly all of clang-tidy's time goes on library headers, so the others are joined into one unit
where they share flags. They are pasted and not included, because the analyser and several checks
look at the main file only. A unit can only pass sources: one that it faults is checked alone.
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
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lockstep/clang-tidy"

# The analyser gives up on a function after a tenth of its usual steps, to keep within CI's time.
ANALYSER = ["-analyzer-config", "max-nodes=20000"]
# It would skip a function that it has followed a call into, and a unit holds far more callers.
UNIT_ANALYSER = [*ANALYSER, "-analyzer-inlining-mode=all"]

# A macro would reach the sources after it. And performance-unnecessary-value-param walks the whole
# unit once for each of its many findings in CLI11.
LONER = re.compile(r"^#(define|include <CLI/)", re.MULTILINE)

# Both rely on clang-format, which starts a namespace's declarations in the first column.
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
DECLARED_NAME = re.compile(
    r"^(?!template)\w[^(={\n]*? (\w+)(?: final)?(?:[({]| [={:])", re.MULTILINE
)


def run(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", check=False
    )


@cache
def checks_in(folder: Path) -> str:
    version = re.findall(r".*version.*", run("clang-tidy-19", "--version").stdout)
    return f"{version}{run('clang-tidy-19', '--dump-config', folder / 'any.cpp', '--').stdout}"


@dataclass(frozen=True)
class Source:
    path: Path
    flags: tuple[str, ...]

    @cached_property
    def text(self) -> str:
        return self.path.read_text()

    @cached_property
    def pass_mark(self) -> Path:
        expanded = run("clang++-19", *self.flags, "-w", "-E", "-frewrite-includes", self.path)
        inputs = f"{checks_in(self.path.parent)}{UNIT_ANALYSER}{self.flags}{expanded.stdout}"
        # Without the checkout's own path, so that a fresh clone finds the results of another.
        return PASSES / hashlib.sha256(inputs.replace(str(ROOT), "").encode()).hexdigest()

    def can_join(self) -> bool:
        """A unit takes the checks of build/."""
        return checks_in(self.path.parent) == checks_in(BUILD) and not LONER.search(self.text)


def compiled_sources() -> list[Source]:
    sources = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        sources.append(Source(Path(entry["file"]).resolve(), tuple(words[1 : words.index("-o")])))
    return sources


def source_of(file: Path, sources: list[Source]) -> Source:
    """For a test, that is the unit that includes its folder's files."""
    for source in sources:
        if source.path == file.resolve() or f'#include "{file.resolve()}"' in source.text:
            return source
    sys.exit(f"{file} is not compiled in build/; name a .cpp file, or configure again")


def paste(sources: list[Source], unit: Path) -> list[int]:
    """Writes the unit, numbering private names that may clash. Returns each first line."""
    taken: set[str] = set()
    first_lines = []
    pasted = ""
    for number, source in enumerate(sources):
        text = source.text
        private = set(DECLARED_NAME.findall("".join(UNNAMED_NAMESPACE.findall(text))))
        # A type clashes with one of its name in a header that only another source includes.
        for name in (name for name in private if name in taken or name[0].isupper()):
            # Not a member, a qualified name or part of an included path.
            text = re.sub(rf'(?<![\w./"])(?<!->)(?<!::){name}\b(?!\.h)', f"{name}{number}", text)
        taken |= private
        first_lines.append(pasted.count("\n") + 1)
        # The check for repeated includes starts afresh at a macro.
        pasted += f"{text}\n#define LOCKSTEP_END_OF_SOURCE\n"
    unit.write_text(pasted)
    return first_lines


def tidy(
    file: Path, flags: tuple[str, ...], analyser: list[str]
) -> subprocess.CompletedProcess[str]:
    options = [word for option in analyser for word in ("-Xclang", option)]
    return run("clang-tidy-19", "--quiet", file, "--", *flags, *options)


def faulted_together(sources: list[Source]) -> tuple[list[Source], str, bool]:
    """The sources that their unit faults, the first error, and whether the others have passed."""
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        unit = Path(folder) / "unit.cpp"
        first_lines = paste(sources, unit)
        flags = (*sources[0].flags, *(f"-iquote{source.path.parent}" for source in sources))
        # One source's names are not another's to shadow, and the build warns of real cases.
        result = tidy(unit, (*flags, "-ferror-limit=0", "-Wno-shadow"), UNIT_ANALYSER)
    if result.returncode == 0:
        return [], "", True
    lines = re.findall(r"/unit\.cpp:(\d+):\d+: error:", result.stdout)
    # After a compiler's error, or one in a header, the others have not been judged.
    is_whole = 0 < len(lines) == result.stdout.count(": error:")
    is_whole &= "[clang-diagnostic-error" not in result.stdout
    # A clash with a header is reported there, and only its note is in the unit.
    lines = lines or re.findall(r"/unit\.cpp:(\d+):\d+: note:", result.stdout)
    faulted = {bisect_right(first_lines, int(line)) - 1 for line in lines}
    first_error = re.search(r"error: (.*)", result.stdout)
    cause = first_error[1] if first_error else f"exit status {result.returncode}"
    return [sources[index] for index in sorted(faulted)] or sources, cause, is_whole


def passes_alone(source: Source) -> bool:
    result = tidy(source.path, source.flags, ANALYSER)
    if result.returncode != 0:
        print(result.stdout, file=sys.stderr)
        return False
    source.pass_mark.touch()
    return True


def passes(sources: list[Source]) -> bool:
    """After a header's fault, which would fail them all, stops at the first that fails alone."""
    while len(sources) > 1:
        faulted, cause, others_passed = faulted_together(sources)
        others = [source for source in sources if source not in faulted]
        for source in others if others_passed else []:
            source.pass_mark.touch()
        if not faulted:
            return True
        names = ", ".join(os.path.relpath(source.path, ROOT) for source in faulted)
        print(f"Checking {names} alone, which is slower, because of: {cause}", file=sys.stderr)
        # Faults in the sources themselves are all shown, so that one run finds them all.
        results = map(passes_alone, faulted)
        if not all(list(results) if others_passed else results):
            return False
        sources = [] if others_passed else others
    return all(map(passes_alone, sources))


def main() -> None:
    sources = compiled_sources()
    if sys.argv[1:]:
        sources = list(dict.fromkeys(source_of(Path(name), sources) for name in sys.argv[1:]))
    PASSES.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = pool.map(lambda source: source.pass_mark.exists(), sources)
        units: dict[object, list[Source]] = defaultdict(list)
        for source, has_passed in zip(sources, passed, strict=True):
            if not has_passed:
                units[source.flags if source.can_join() else source].append(source)
        # The largest first, so that no core is left with one at the end.
        results = list(pool.map(passes, sorted(units.values(), key=len, reverse=True)))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
