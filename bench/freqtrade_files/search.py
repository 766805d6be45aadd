"""Times a search of one freqtrade file in Lockstep and in freqtrade's hyperopt, on one core each.

Lockstep's time is that of the whole command, with its verdict and a first compilation. freqtrade's
leaves out its start and the loading of its data.
"""

import argparse
import contextlib
import json
import os
import queue
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from ..compare.offline import forbid_network
from .__main__ import TERMS
from .markets import Markets


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/freqtrade-check.sh search", description=__doc__)
    parser.add_argument("strategy", type=Path)
    parser.add_argument(
        "candles", type=Path, nargs="+", help="CSV files such as BTC_USDT-5m.csv.gz"
    )
    parser.add_argument("--spaces", nargs="+", default=["buy", "sell"])
    parser.add_argument("--trials", type=int, default=10_000)
    parser.add_argument("--epochs", type=int, default=40, help="freqtrade's trials")
    parser.add_argument(
        "--lockstep", type=Path, default=Path(__file__).parents[2] / "build/lockstep"
    )
    return parser.parse_args()


def time_lockstep(options: argparse.Namespace, files: list[Path], cache: Path) -> float:
    command = [
        *(options.lockstep, "optimize", "--strategy", options.strategy, "--data", *files, *TERMS),
        *("--spaces", *options.spaces, "--trials", options.trials, "--threads", 1, "--json"),
    ]
    settings = {"LOCKSTEP_CACHE": str(cache), "LOCKSTEP_SEARCHES": "off"}
    started = time.perf_counter()
    subprocess.run(
        list(map(str, command)), env=os.environ | settings, capture_output=True, check=True
    )
    return time.perf_counter() - started


def time_hyperopt(options: argparse.Namespace, config: dict[str, Any]) -> float:
    """The seconds from the end of its first trial to the end of its last, for
    each trial between.
    """
    from freqtrade.enums import RunMode
    from freqtrade.optimize.hyperopt import Hyperopt, hyperopt_optimizer

    # One job needs no server for its log, and this process may open no socket.
    hyperopt_optimizer.Manager = lambda: queue
    (config["user_data_dir"] / "hyperopt_results").mkdir()
    settings = {
        "runmode": RunMode.HYPEROPT,
        "spaces": options.spaces,
        "epochs": options.epochs + 1,
        "hyperopt_jobs": 1,
        "hyperopt_loss": "SharpeHyperOptLossDaily",
        "hyperopt_min_trades": 1,
        "hyperopt_random_state": 1,
        "disableparamexport": True,
        "verbosity": 0,
    }
    search = Hyperopt(config | settings)
    ends = []
    evaluate = search.evaluate_result

    def timed(*arguments: object) -> None:
        evaluate(*arguments)
        ends.append(time.perf_counter())

    search.evaluate_result = timed
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):  # noqa: PTH123
        search.start()
    return (ends[-1] - ends[0]) / (len(ends) - 1)


def main() -> None:
    options = parse_arguments()
    forbid_network()
    from . import offline_freqtrade

    listed = subprocess.run(
        [options.lockstep, "strategy", "list", options.strategy, "--json"],
        capture_output=True,
        check=True,
    )
    (strategy,) = json.loads(listed.stdout)["strategies"]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        markets = Markets(options.candles, None, work)
        data, files = markets.prepare(strategy["timeframe"], [])
        first, again = (
            time_lockstep(options, list(files.values()), work / "cache") for _ in range(2)
        )
        offline_freqtrade.prepare(markets.pairs)
        config = offline_freqtrade.configuration(
            options.strategy.absolute(), strategy["name"], markets.pairs, data, work
        )
        theirs = time_hyperopt(options, config)
    print(f"freqtrade: {theirs:.3f} s a trial, over {options.epochs} trials")
    for label, seconds in (("with compiling", first), ("compiled", again)):
        each = seconds / options.trials
        print(
            f"Lockstep, {label}: {seconds:.1f} s, {each * 1000:.3f} ms a trial, "
            f"{theirs / each:.0f} times faster"
        )


if __name__ == "__main__":
    main()
