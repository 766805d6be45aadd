"""Counts the markets of each kind whose study the verdict approves, through the program."""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .markets import Process, true_sharpe

SPACE = ("fast=2:60", "slow=10:400", "stop=0:0.2")
NO_COSTS = ("--fee", "0", "--slippage", "0")
BEST_PERIODS = (20, 80)
"""The edge is the Sharpe ratio of this set. The best of the space earns within 0.06 of it."""
FULL_RUN = 100


@dataclass(frozen=True)
class Strategy:
    flag: str
    shorts: bool
    trends: dict[float, float]
    """For each Sharpe ratio, the trend that gives that ratio."""


STRATEGIES = {
    "long": Strategy("ema_cross", False, {1.3: 4.65, 1.8: 5.58}),
    "both": Strategy(
        str(Path(__file__).with_name("ema_reversal.hpp")), True, {1.3: 4.1, 1.8: 4.83}
    ),
}


@dataclass(frozen=True)
class Kind:
    name: str
    process: Process
    target: float
    """The bound on approvals: an upper one without an edge, and a lower one with an edge."""
    looks_twice: bool = False

    @property
    def has_edge(self) -> bool:
        return self.process.trend > 0

    def is_met(self, approved: int, markets: int) -> bool:
        wrong = markets - approved if self.has_edge else approved
        share = 1 - self.target if self.has_edge else self.target
        if markets >= FULL_RUN:
            return wrong <= share * markets + 1e-9
        # A small run fails only on a count that the target's rate would give once in 20 times.
        chance = sum(
            math.comb(markets, count) * share**count * (1 - share) ** (markets - count)
            for count in range(wrong, markets + 1)
        )
        return chance > 0.05


def kinds_for(strategy: Strategy) -> list[Kind]:
    return [
        Kind("noise", Process("noise"), 0.05),
        Kind("drift", Process("drift", drift=1.5), 0.08),
        Kind("second", Process("second"), 0.08, looks_twice=True),
        Kind("edge1.3", Process("weak", trend=strategy.trends[1.3]), 0.5),
        Kind("edge1.8", Process("strong", trend=strategy.trends[1.8]), 0.85),
    ]


def space_round(params: dict[str, float]) -> list[str]:
    fast, slow, stop = params["fast"], params["slow"], params["stop"]
    return [
        f"fast={max(2, math.floor(0.8 * fast))}:{math.ceil(1.2 * fast)}",
        f"slow={math.floor(0.8 * slow)}:{math.ceil(1.2 * slow)}",
        f"stop={0.8 * stop:.5f}:{1.2 * stop + 0.001:.5f}",
    ]


def judge(options: argparse.Namespace, kind: Kind, seed: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="lockstep-verdict-") as name:
        folder = Path(name)
        record = "off" if options.forget else str(folder / "searches.db")
        command = [options.lockstep, "optimize", "--json", "--constraint", "fast < slow"]
        command += ["--strategy", STRATEGIES[options.sides].flag, "--sampler", options.sampler]
        command += ["--min-trades", "30"]
        command += ["--trials", str(options.trials), "--threads", str(options.threads)]
        # With no costs, luck has its best chance.
        command += ["--seed", str(seed), *(() if kind.has_edge else NO_COSTS)]

        def study(file: Path, *space: str) -> dict[str, Any]:
            done = subprocess.run(
                [*command, "--data", str(file), "--space", *space],
                env=os.environ | {"LOCKSTEP_SEARCHES": record},
                capture_output=True,
                text=True,
                check=False,
            )
            if done.returncode != 0:
                sys.exit(f"{kind.name}, seed {seed}: {done.stderr}")
            return dict(json.loads(done.stdout))

        result = study(kind.process.write(seed, folder / "A_USDT-4h.csv"), *SPACE)
        if kind.looks_twice:
            copy = kind.process.write(seed, folder / "B_USDT-4h.csv", digits=7)
            result = study(copy, *space_round(result["best"]["params"]))
        return dict(result["verdict"])


def measure(options: argparse.Namespace, kind: Kind) -> bool:
    markets = options.markets
    seeds = range(options.first_seed, options.first_seed + markets)
    verdicts = [judge(options, kind, seed) for seed in seeds]
    approved = sum(verdict["approved"] for verdict in verdicts)
    failed = Counter(
        reason["check"]
        for verdict in verdicts
        for reason in verdict["reasons"]
        if not reason["passed"]
    )
    is_met = kind.is_met(approved, markets)
    target = f"at {'least' if kind.has_edge else 'most'} {kind.target:.0%}"
    print(f"{kind.name}: {approved} of {markets} for {target}: {'met' if is_met else 'MISSED'}")
    print("  failed:", ", ".join(f"{check} {count}" for check, count in failed.items()) or "none")
    if kind.has_edge:
        shorts = STRATEGIES[options.sides].shorts
        sharpe = true_sharpe(kind.process, *BEST_PERIODS, shorts, 4 * markets)
        print(f"  true Sharpe ratio: {sharpe:.2f}, over {20 * markets} other years")
    sys.stdout.flush()
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench.verdict",
        description=__doc__,
        epilog="Exit status: 1 if a target is missed.",
    )
    add = parser.add_argument
    add("lockstep", help="the program")
    add("--markets", type=int, default=FULL_RUN, help="of each kind (default: %(default)s)")
    add("--first-seed", type=int, default=1001, help="(default: %(default)s)")
    add("--kinds", nargs="+", choices=[kind.name for kind in kinds_for(STRATEGIES["long"])])
    add("--sides", choices=STRATEGIES, default="long", help="that the strategy trades")
    add("--sampler", default="sobol", help="(default: %(default)s)")
    add("--trials", type=int, default=1000, help="of each study (default: %(default)s)")
    add("--threads", type=int, default=1, help="(default: %(default)s)")
    add("--forget", action="store_true", help="keep no record of searches, to see what it does")
    options = parser.parse_args()
    kinds = kinds_for(STRATEGIES[options.sides])
    met = [measure(options, kind) for kind in kinds if kind.name in (options.kinds or [kind.name])]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
