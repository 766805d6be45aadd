#!/usr/bin/env python3
"""Paper-trades a generated year of 5m candles on 50 pairs, through disconnections and restarts.

The replay runs at full speed, so its evaluations meet days of candles at once, and their times
depend on how far behind they are. Times are therefore taken from copies of the journal at three
ages, on each of which a daemon trades a few hours at a pace that it can follow.

Usage: bench/soak.py [PROGRAM] [--days N] [--pairs N]. The journal goes under $TMPDIR.
Exits with status 1 when a target is missed.
"""

import argparse
import json
import math
import random
import signal
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

START = 1_704_067_200
ROWS_A_DAY = 288
HISTORY = 1000
# The restarts come early, so that a leak in the last process has most of the year to show.
RESTARTS = {0.04: signal.SIGKILL, 0.08: signal.SIGTERM, 0.12: signal.SIGKILL, 0.16: signal.SIGKILL}
# The shares of the year at which the journal is copied. By the first, every window is full.
AGES = (1 / 3, 2 / 3, 1)
FIELD_MEBIBYTES = 256
CONFIG = f"""
api.listen = "127.0.0.1:0"
paper.fills = "candle"
# Otherwise each evaluation would wait, and then meet months of candles at once.
evaluation.budget = 1
field = {{budget = 1, memory_mib = {FIELD_MEBIBYTES}}}
account = {{cash = 100000, stake = 100}}
strategy = {{name = "ema_cross", params = {{fast = 50, slow = 200, stop = 0.03}}}}
"""


@dataclass
class Sample:
    day: float
    resident: float
    descriptors: int
    journal: float


@dataclass
class Pace:
    """What an hour's evaluation and a candle's update of the field take, at some age."""

    day: float
    evaluation: float
    update: float
    worker: float
    sets: int
    equals_sweep: bool


def write_candles(file: Path, rows: int, seed: int) -> None:
    chance = random.Random(seed)
    close = 100.0
    with file.open("w") as out:
        out.write("time,open,high,low,close,volume\n")
        for row in range(rows):
            first = close
            close *= math.exp(chance.gauss(0, 0.002))
            high, low = max(first, close) * 1.0005, min(first, close) * 0.9995
            out.write(f"{START + 300 * row},{first:.4f},{high:.4f},{low:.4f},{close:.4f},10\n")


def row_at(moment: str) -> int:
    return round(datetime.fromisoformat(moment).timestamp() - START) // 300


def time_of(row: int) -> str:
    return datetime.fromtimestamp(START + 300 * row, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def mebibytes(process: int, field: str) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.split(field + ":")[1].split()[0]) / 1024


class Daemon:
    def __init__(self, program: str, folder: Path) -> None:
        self.state = folder / "state"
        address = folder / "notify"
        address.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notify:
            notify.bind(str(address))
            notify.settimeout(300)
            began = time.monotonic()
            with (folder / "daemon.log").open("a") as log:
                self.process = subprocess.Popen(
                    [program, "run", "--config", folder / "bot.toml"],
                    env={"NOTIFY_SOCKET": str(address), "HOME": str(folder)},
                    stderr=log,
                )
            while notify.recv(4096) != b"READY=1":
                pass
            self.ready_after = time.monotonic() - began
        self.url = "http://" + (self.state / "api.address").read_text().strip()

    def get(self, route: str) -> Any:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{self.url}/api/v1/{route}") as reply:
            return json.load(reply)

    def largest_worker(self) -> float:
        sizes = [0.0]
        for children in Path(f"/proc/{self.process.pid}/task").glob("*/children"):
            # A worker, and the thread that started it, may end at any moment.
            with suppress(OSError, IndexError):
                sizes += [mebibytes(int(child), "VmRSS") for child in children.read_text().split()]
        return max(sizes)

    def current_field(self) -> Any:
        """Waits until the field has reached the latest candle."""
        while True:
            status = self.get("status")
            field = status["field"]
            if field["state"] in ("off", "failed"):
                raise OSError(f"the field is {field['state']}: {field['reason']}")
            if field["state"] == "current" and field["through"] == status["last_candle"]:
                return field
            time.sleep(0.05)

    def copy_journal(self, folder: Path) -> None:
        """Copies page by page, since a compact backup would hide what age has done to the file."""
        (folder / "state").mkdir(parents=True)
        with (
            closing(sqlite3.connect(f"file:{self.state}/journal.sqlite?mode=ro", uri=True)) as own,
            closing(sqlite3.connect(folder / "state/journal.sqlite")) as copy,
        ):
            own.backup(copy)

    def sample(self, day: float) -> Sample:
        return Sample(
            day,
            mebibytes(self.process.pid, "VmRSS"),
            len(list(Path(f"/proc/{self.process.pid}/fd").iterdir())),
            (self.state / "journal.sqlite").stat().st_size / 2**20,
        )

    def stop(self, how: int = signal.SIGKILL) -> None:
        self.process.send_signal(how)
        self.process.wait()


def start_exchange(
    program: str, folder: Path, files: list[Path], flags: str
) -> subprocess.Popen[str]:
    flags += " --listen 127.0.0.1:0"
    exchange = subprocess.Popen(
        [program, "exchange", *flags.split(), "--data", *files],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    market = ""
    while "stream_url" not in market and exchange.stdout and exchange.poll() is None:
        market += exchange.stdout.readline()
    (folder / "bot.toml").write_text(CONFIG + market)
    return exchange


def summarise(samples: list[Sample], first_day: float, last_day: float) -> Sample:
    within = [each for each in samples if first_day <= each.day <= last_day]
    summary = Sample(
        last_day,
        max(each.resident for each in within),
        round(statistics.median(each.descriptors for each in within)),
        within[-1].journal,
    )
    print(
        f"{first_day:>4.0f} to {last_day:<4.0f}{summary.resident:>12.1f}{summary.descriptors:>13}"
        f"{summary.journal:>13.0f}"
    )
    return summary


def equals_sweep(program: str, state: Path, field: Any) -> bool:
    end = time_of(row_at(field["through"]) + 1)
    command = [program, "sweep", "--field", str(state), "--to", end, "--json"]
    swept = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return bool(swept["digest"] == field["digest"])


def measure_pace(program: str, folder: Path, files: list[Path]) -> Pace:
    """Trades on from a copy of the journal, with an hour's candles in six seconds."""
    with closing(sqlite3.connect(folder / "state/journal.sqlite")) as journal:
        (last_bar,) = journal.execute("SELECT last_bar FROM checkpoint").fetchone()
    row = (last_bar // 1000 - START) // 300 + 1
    with ExitStack() as stack:
        stack.callback(start_exchange(program, folder, files, f"--speed 600 --history {row}").kill)
        daemon = Daemon(program, folder)
        stack.callback(daemon.stop)
        daemon.current_field()
        # The next two evaluations may still have more than an hour to catch up on.
        first = daemon.get("status")["evaluations"] + 2
        updates, worker = {}, 0.0
        while (status := daemon.get("status"))["evaluations"] < first + 7:
            if status["state"] == "finished" or status["evaluation_error"]:
                raise OSError(status["evaluation_error"] or "the candles ran out; is it too busy?")
            updates[status["field"]["through"]] = status["field"]["seconds"]
            worker = max(worker, daemon.largest_worker())
            time.sleep(0.2)
        seconds = [each["seconds"] for each in daemon.get("evaluations?limit=7")["evaluations"]]
        field = daemon.current_field()
    pace = Pace(
        (row - HISTORY) / ROWS_A_DAY,
        min(seconds),  # They are timed on the wall clock, so whatever else runs adds to them.
        statistics.median(updates.values()),
        worker,
        field["sets"],
        equals_sweep(program, folder / "state", field),
    )
    print(
        f"{pace.day:<4.0f}{pace.evaluation:>15.3f}{pace.sets:>8}{1000 * pace.update:>12.1f}"
        f"{pace.worker:>21.0f}"
    )
    return pace


def check_ageing(program: str, copies: list[Path], files: list[Path]) -> dict[str, bool]:
    print("Day   Evaluation, s    Sets  Update, ms  Largest worker, MiB")
    young, *older = paces = [measure_pace(program, copy, files) for copy in copies]
    return {
        "evaluation time within 1.3 times the first age's": all(
            each.evaluation < 1.3 * young.evaluation for each in older
        ),
        "the field's update within 1.3 times it, with as many sets": all(
            each.update < 1.3 * young.update and each.sets == young.sets for each in older
        ),
        "the largest worker within 1.2 times it": all(
            each.worker < 1.2 * young.worker for each in older
        ),
        "the rebuilt field equals a sweep at each age": all(each.equals_sweep for each in paces),
    }


def soak(program: str, folder: Path, days: int, pairs: int, stack: ExitStack) -> dict[str, bool]:
    files = [folder / f"P{pair}_USDT-5m.csv" for pair in range(pairs)]
    year_end = HISTORY + days * ROWS_A_DAY
    for seed, file in enumerate(files):
        write_candles(file, year_end + 10 * ROWS_A_DAY, seed)
    flags = (
        f"--speed max --history {HISTORY} --to {time_of(year_end)} --fault cut=1000 restart=3001"
    )
    stack.callback(start_exchange(program, folder, files, flags).kill)
    daemon = Daemon(program, folder)
    stack.callback(lambda: daemon.stop())
    restarts = dict(RESTARTS)
    samples = []
    copies: list[Path] = []
    while (status := daemon.get("status"))["state"] != "finished":
        time.sleep(0.5)
        if not status["last_candle"]:
            continue
        day = (row_at(status["last_candle"]) - HISTORY) / ROWS_A_DAY
        samples.append(daemon.sample(day))
        if day > AGES[len(copies)] * days:
            copies.append(folder / f"age{len(copies)}")
            daemon.copy_journal(copies[-1])
        if restarts and day > min(restarts) * days:
            daemon.stop(restarts.pop(min(restarts)))
            daemon = Daemon(program, folder)
    peak = mebibytes(daemon.process.pid, "VmHWM")
    field = daemon.current_field()
    worker = daemon.largest_worker()
    copies.append(folder / "last_age")
    daemon.copy_journal(copies[-1])
    daemon.stop(signal.SIGTERM)
    daemon = Daemon(program, folder)
    rebuilt = daemon.current_field()
    daemon.stop(signal.SIGTERM)
    with closing(sqlite3.connect(folder / "state/journal.sqlite")) as journal:
        (trades,) = journal.execute("SELECT count(*) FROM trades").fetchone()
        (outages,) = journal.execute("SELECT count(*) FROM notices WHERE kind='outage'").fetchone()

    print("Days        Memory, MiB  Descriptors  Journal, MiB")
    sixths = [summarise(samples, days * part / 6, days * (part + 1) / 6) for part in range(6)]
    early, late = sixths[2], sixths[-1]
    identical = status["alignment"]["identical"]
    return {
        f"peak memory {peak:.0f} MiB, under 200": peak < 200,
        "memory within a tenth of the third row's": late.resident < 1.1 * early.resident,
        "descriptors within 3 of it": late.descriptors <= early.descriptors + 3,
        f"the field's process has {worker:.0f} MiB, within 64 of its budget": (
            worker < FIELD_MEBIBYTES + 64
        ),
        "the year's field equals a sweep, and the one after a restart": (
            equals_sweep(program, daemon.state, field) and rebuilt["digest"] == field["digest"]
        ),
        f"ready again after {daemon.ready_after:.2f} s, under 5": daemon.ready_after < 5,
        f"{identical} of {trades} trades equal the backtest's, through {outages} outages": (
            0 < identical == trades and not status["evaluation_error"]
        ),
    } | check_ageing(program, copies, files)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="build/lockstep")
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--pairs", type=int, default=50)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        try:
            targets = soak(given.program, Path(folder), given.days, given.pairs, stack)
        except OSError:
            print((Path(folder) / "daemon.log").read_text()[-2000:], file=sys.stderr)
            raise
    for target, is_met in targets.items():
        print(f"{target}: {'met' if is_met else 'MISSED'}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
