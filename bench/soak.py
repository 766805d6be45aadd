#!/usr/bin/env python3
"""Paper-trades a generated year of 5m candles on 50 pairs, through disconnections and restarts.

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
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

START = 1_704_067_200
ROWS_A_DAY = 288
HISTORY = 1000
# The restarts come early, so that one process has most of the year to grow in.
RESTARTS = {0.04: signal.SIGKILL, 0.08: signal.SIGTERM, 0.12: signal.SIGKILL, 0.16: signal.SIGKILL}
CONFIG = """
api.listen = "127.0.0.1:0"
paper.fills = "candle"
# Otherwise each evaluation would wait, and then meet months of candles at once.
evaluation.budget = 1
account = {cash = 100000, stake = 100}
strategy = {name = "ema_cross", params = {fast = 50, slow = 200, stop = 0.03}}
"""


@dataclass
class Sample:
    day: float
    resident: float
    descriptors: int
    journal: float
    evaluation: float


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

    def mebibytes(self, field: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(field + ":")[1].split()[0]) / 1024

    def sample(self, day: float) -> Sample:
        evaluations = self.get("evaluations?limit=1")["evaluations"]
        return Sample(
            day,
            self.mebibytes("VmRSS"),
            len(list(Path(f"/proc/{self.process.pid}/fd").iterdir())),
            (self.state / "journal.sqlite").stat().st_size / 2**20,
            evaluations[0]["seconds"] if evaluations else 0,
        )

    def stop(self, how: int = signal.SIGKILL) -> None:
        self.process.send_signal(how)
        self.process.wait()


def start_exchange(program: str, folder: Path, days: int, pairs: int) -> subprocess.Popen[str]:
    files = [folder / f"P{pair}_USDT-5m.csv" for pair in range(pairs)]
    for seed, file in enumerate(files):
        write_candles(file, HISTORY + days * ROWS_A_DAY, seed)
    flags = f"--listen 127.0.0.1:0 --speed max --history {HISTORY} --fault cut=1000 restart=3001"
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
        statistics.median(each.evaluation for each in within),
    )
    print(
        f"{first_day:>4.0f} to {last_day:<4.0f}{summary.resident:>12.1f}{summary.descriptors:>13}"
        f"{summary.evaluation:>14.3f}{summary.journal:>13.0f}"
    )
    return summary


def soak(program: str, folder: Path, days: int, pairs: int, stack: ExitStack) -> dict[str, bool]:
    stack.callback(start_exchange(program, folder, days, pairs).kill)
    daemon = Daemon(program, folder)
    stack.callback(lambda: daemon.stop())
    restarts = dict(RESTARTS)
    samples = []
    while (status := daemon.get("status"))["state"] != "finished":
        time.sleep(0.5)
        if not status["last_candle"]:
            continue
        row = (datetime.fromisoformat(status["last_candle"]).timestamp() - START) / 300
        day = (row - HISTORY) / ROWS_A_DAY
        samples.append(daemon.sample(day))
        if restarts and day > min(restarts) * days:
            daemon.stop(restarts.pop(min(restarts)))
            daemon = Daemon(program, folder)
    peak = daemon.mebibytes("VmHWM")
    daemon.stop(signal.SIGTERM)
    daemon = Daemon(program, folder)
    with closing(sqlite3.connect(folder / "state/journal.sqlite")) as journal:
        (trades,) = journal.execute("SELECT count(*) FROM trades").fetchone()
        (outages,) = journal.execute("SELECT count(*) FROM notices WHERE kind='outage'").fetchone()

    print("Days        Memory, MiB  Descriptors  Evaluation, s  Journal, MiB")
    sixths = [summarise(samples, days * part / 6, days * (part + 1) / 6) for part in range(6)]
    early, late = sixths[2], sixths[-1]
    identical = status["alignment"]["identical"]
    return {
        f"peak memory {peak:.0f} MiB, under 200": peak < 200,
        "memory within a tenth of the third row's": late.resident < 1.1 * early.resident,
        "descriptors within 3 of it": late.descriptors <= early.descriptors + 3,
        "evaluation time within 1.5 times it": late.evaluation < 1.5 * early.evaluation,
        f"ready again after {daemon.ready_after:.2f} s, under 5": daemon.ready_after < 5,
        f"{identical} of {trades} trades equal the backtest's, through {outages} outages": (
            0 < identical == trades and not status["evaluation_error"]
        ),
    }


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
