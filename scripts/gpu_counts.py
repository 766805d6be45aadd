#!/usr/bin/env python3
"""Counts what nvcc makes of a strategy's trading kernels for sm_90. It needs no GPU.

It needs nvcc and nvdisasm. A path is the shortest way round the candle loop that passes through
given lines of the source. Branches are taken as it suits, so each count is a lower bound.
"""

import argparse
import re
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# Each mark is a file, and a pattern that one of its lines matches. An empty file is the strategy's.
FLAT = (("", "."),)
HELD = (*FLAT, ("due.hpp", "<= stop|> target"), ("valuation.hpp", r"\* price"))
ENTRY = (
    *FLAT,
    ("fill_rules.hpp", r"quotes\.worst\(-side"),
    ("fill_rules.hpp", "stake / unit_cost"),
)
PATHS = {"flat": FLAT, "held": HELD, "entry": ENTRY}
KINDS = {
    "FP64": r"D(ADD|MUL|FMA|SETP)|MUFU\.\w*64|\w+\.F64",
    "loads": r"LDG?\.",
    "stores": r"STG?\.",
    "local": r"(LD|ST)L\b",
}
INSTRUCTION = re.compile(r"\s+/\*[0-9a-f]+\*/\s+(@!?U?P\w+ )?\s*(.*?)\s*;")
SOURCE_LINE = re.compile(r'File "([^"]+)", line (\d+)')

Mark = tuple[str, str]
# The next instruction, those that calls will return to, and the marks that have been passed.
State = tuple[int, tuple[int, ...], int]


@dataclass
class Instruction:
    text: str
    is_conditional: bool
    origins: list[tuple[str, int]]  # Its line, and those into which that was inlined.


@cache
def lines_of(file: str) -> list[str]:
    return Path(file).read_text().splitlines()


class Kernel:
    def __init__(self, listing: str) -> None:
        self.code: list[Instruction] = []
        self.labels: dict[str, int] = {}
        origins: list[tuple[str, int]] = []
        are_used = False
        for line in listing.splitlines():
            if found := SOURCE_LINE.search(line):
                origins = [*([] if are_used else origins), (found[1], int(found[2]))]
                are_used = False
            elif found := INSTRUCTION.match(line):
                is_conditional = bool(found[1] or re.match(r"BRA\S* !?U?[PR]", found[2]))
                self.code.append(Instruction(found[2], is_conditional, origins))
                are_used = True
            elif line.endswith(":"):
                self.labels[line[:-1]] = len(self.code)

    def after(self, at: int, returns: tuple[int, ...]) -> Iterator[tuple[int, tuple[int, ...]]]:
        one = self.code[at]
        name = one.text.partition(" ")[0].partition(".")[0]
        if one.is_conditional or name not in {"BRA", "CALL", "RET", "EXIT"}:
            yield at + 1, returns
        if name == "RET" and returns:
            yield returns[-1], returns[:-1]
        elif name in {"BRA", "CALL"}:
            target = self.labels[one.text.partition("`(")[2].removesuffix(")")]
            yield target, (*returns, at + 1) if name == "CALL" else returns

    def shortest_round(self, marks: list[Mark]) -> list[Instruction]:
        def bits_of(one: Instruction) -> int:
            return sum(
                1 << index
                for index, (name, text) in enumerate(marks)
                if any(
                    Path(file).name == name and re.search(text, lines_of(file)[line - 1])
                    for file, line in one.origins
                )
            )

        bits = [bits_of(one) for one in self.code]
        # One start is enough for each stretch of code without a branch.
        entries = set(self.labels.values())
        starts, has_start = [], False
        for at, one in enumerate(self.code):
            has_start = has_start and at not in entries
            if bits[at] & 1 and not has_start:
                starts.append(at)
                has_start = True
            has_start = has_start and not one.text.startswith("BRA")
        best: list[Instruction] = []
        for start in starts:
            most = len(best) or len(self.code)
            best = self._round_from(start, bits, (1 << len(marks)) - 1, most) or best
        return best

    def _round_from(self, start: int, bits: list[int], wanted: int, most: int) -> list[Instruction]:
        first: State = (start, (), 0)
        earlier = {first: first}
        queue = deque([(first, 0)])
        while queue and queue[0][1] < most:
            state, length = queue.popleft()
            at, returns, passed = state
            if state == (start, (), wanted):
                path = []
                while state != first:
                    state = earlier[state]
                    path.append(self.code[state[0]])
                return path
            for place, stack in self.after(at, returns):
                following = (place, stack, passed | bits[at])
                if place < len(self.code) and following not in earlier:
                    earlier[following] = state
                    queue.append((following, length + 1))
        return []


def compile_kernels(root: Path, strategy: Path) -> tuple[str, str]:
    """Returns what ptxas says of the kernels' resources, and their listing."""
    with tempfile.TemporaryDirectory() as folder:
        binary = f"{folder}/kernels.cubin"
        flags = "-std=c++20 --fmad=false --expt-relaxed-constexpr -arch=compute_75 -code=sm_90"
        flags += " -cubin -lineinfo --resource-usage -DLOCKSTEP_KERNELS=k"
        flags += " -include kernels/user/prelude.hpp -include"
        unit = next((root / "kernels/cuda").rglob("unit.cu"))
        command = ["nvcc", *flags.split(), str(strategy), f"-I{root}", str(unit), "-o", binary]
        usage = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
        return usage, subprocess.check_output(["nvdisasm", "-c", "-gi", binary], text=True)


def report(name: str, usage: str, listing: str, strategy: Path) -> None:
    kernel = Kernel(listing.split(f"\n.text.k_{name}:")[1].split("//-----")[0])
    own = usage.split(f"Function properties for k_{name}\n")[1]
    stack, spills, _, registers = re.findall(r"(\d+) (?:bytes|registers)", own)[:4]
    print(
        f"{name}: {len(kernel.code)} instructions, {registers} registers, "
        f"{stack} bytes of stack, {spills} bytes of spill stores"
    )
    for title, marks in PATHS.items():
        path = kernel.shortest_round([(file or strategy.name, text) for file, text in marks])
        counts = (
            f"{sum(bool(re.match(pattern, one.text)) for one in path)} {kind}"
            for kind, pattern in KINDS.items()
        )
        print(f"  {title:6}{len(path):5} instructions: {', '.join(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strategy", type=Path, help="a strategy's header")
    parser.add_argument("--root", type=Path, default=Path(__file__).parents[1], help="the sources")
    options = parser.parse_args()
    usage, listing = compile_kernels(options.root.resolve(), options.strategy.resolve())
    for name in ("one_pair", "portfolio"):
        report(name, usage, listing, options.strategy)


if __name__ == "__main__":
    main()
