"""Times sweeps of the bundled strategies and of their twins in Python, and compares their digests.

Usage: python_twins.py PROGRAM CANDLES. Each figure is the best of five runs in turn, on one thread.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

TWINS = Path(__file__).parents[1] / "tests/strategies/python/twins.py"
GRIDS = {
    "ema_cross": ("fast=5:36", "slow=40:103"),
    "ema_roi": ("fast=5:36", "slow=40:71"),
    "band_reversion": ("period=10:41", "oversold=20:35:1"),
    "channel_trend": ("entry=20:51", "exit=10:25"),
    "gold_breakout": ("channel=10:41", "trend=20:35"),
    "trend_pyramid": ("period=5:36", "overbought=60:75:1"),
}
RUNS = 5


def sweep(program: str, candles: str, strategy: str, grids: tuple[str, ...]) -> tuple[float, str]:
    axes = [word for grid in grids for word in ("--grid", grid)]
    command = [
        program,
        "sweep",
        "--strategy",
        strategy,
        "--data",
        candles,
        *axes,
        "--threads",
        "1",
        "--json",
    ]
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - started, json.loads(done.stdout)["digest"]


def main() -> int:
    program, candles = sys.argv[1:]
    all_equal = True
    for name, grids in GRIDS.items():
        twin = f"{TWINS}:{name.title().replace('_', '')}"
        runs = [[sweep(program, candles, one, grids) for one in (name, twin)] for _ in range(RUNS)]
        (own, digest), (its, its_digest) = (min(side) for side in zip(*runs, strict=True))
        all_equal &= digest == its_digest
        verdict = "equal" if digest == its_digest else "DIFFERENT"
        speeds = f"C++ {own:.2f} s, Python {its:.2f} s: {own / its:.0%} of the speed"
        print(f"{name:16} {speeds}, {verdict} digests")
    return int(not all_equal)


if __name__ == "__main__":
    sys.exit(main())
