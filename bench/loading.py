"""Times the loading of candles from CSV and from the store, beside pyarrow on the same file.

Run it with the Python of tests/python/install.sh: python bench/loading.py [CANDLES]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build/lockstep"
RUNS = 5
BYTES_A_CANDLE = 48

# This runs in a process of its own, since a child's peak memory starts at its parent's.
GENERATE = """
import sys, numpy as np, pyarrow as pa, pyarrow.csv as csv, pyarrow.compute as compute
count, folder = int(sys.argv[1]), sys.argv[2]
random = np.random.default_rng(1)
close = np.round(30_000 * np.exp(np.cumsum(random.normal(0, 3e-4, count))), 2)
opens = np.r_[30_000, close[:-1]]
times = 946_684_800_000 + 60_000 * np.arange(count)
values = {
    "open": opens,
    "high": np.round(np.maximum(opens, close) + random.exponential(4, count), 2),
    "low": np.round(np.minimum(opens, close) - random.exponential(4, count), 2),
    "close": close,
    "volume": np.round(random.lognormal(3, 1, count), 5),
}
dates = compute.cast(pa.array(times // 1000, pa.timestamp("s")), pa.string())
for name, column in ("millis", times), ("dates", dates):
    table = pa.table({"timestamp": column, **values})
    csv.write_csv(table, f"{folder}/{name}.csv", csv.WriteOptions(quoting_style="none"))
"""
PYARROW = (
    "import sys, pyarrow.csv as csv; csv.read_csv(sys.argv[1], csv.ReadOptions(use_threads=False))"
)


def measure(*words: str | Path) -> tuple[float, int]:
    """The seconds of a whole process, and its peak memory in bytes."""
    started = time.perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{words} failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 10_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure(sys.executable, "-c", GENERATE, str(count), folder)
        millis = folder / "millis.csv"
        store = ("--store", name, "--pairs", "A/B")
        measure(PROGRAM, "data", "import", millis, "--pair", "A/B", "--store", folder)
        cases: dict[str, tuple[str | Path, ...]] = {
            "pyarrow, CSV, one thread": (sys.executable, "-c", PYARROW, millis),
            "data show, CSV": (PROGRAM, "data", "show", millis),
            "data show, CSV with dates": (PROGRAM, "data", "show", folder / "dates.csv"),
            "data show, store": (PROGRAM, "data", "show", *store),
        }
        rounds = [[measure(*words) for words in cases.values()] for _ in range(RUNS)]
        stored = next(folder.glob("*/*.candles")).stat().st_size
        print(
            f"{count} candles: {millis.stat().st_size >> 20} MiB of CSV, {stored >> 20} MiB stored"
        )
        seconds = [statistics.median(run[0] for run in runs) for runs in zip(*rounds, strict=True)]
        for place, case in enumerate(cases):
            memory = max(runs[place][1] for runs in rounds) / (count * BYTES_A_CANDLE)
            print(
                f"{case:28}{seconds[place]:6.2f} s, {seconds[place] / seconds[0]:.2f} of pyarrow; "
                f"{memory:.2f} times their size as doubles"
            )


if __name__ == "__main__":
    main()
