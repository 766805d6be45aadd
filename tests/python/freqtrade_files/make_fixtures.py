"""Writes what real freqtrade gives for each case. Run it from the repository's root:

$(scripts/venv.sh bench bench/requirements.txt)/bin/python \\
    -m tests.python.freqtrade_files.make_fixtures [CASE...]
"""

import sys
import tempfile
from pathlib import Path

from bench.compare.offline import forbid_network
from bench.freqtrade_files import offline_freqtrade, reference
from bench.freqtrade_files.markets import Markets

from .cases import CASES, EXPECTED, LEADER, PAIR, SIGNALS, STRATEGIES, row_of, write_candles


def lines_for(case, data, work):
    file = STRATEGIES / f"{case.file}.py"
    config = offline_freqtrade.configuration(file, case.name, [PAIR], data, work)
    config.update(case.settings)
    if case.has_detail:
        config["timeframe_detail"] = "5m"
    backtester, strategy = offline_freqtrade.backtester_for(config)
    for name, value in case.params.items():
        getattr(strategy, name).value = value
    candles, timerange = backtester.load_bt_data()
    analysed = strategy.advise_all_indicators(candles)
    signals = reference.signals_of(strategy, PAIR, analysed[PAIR])
    yield "".join(f"{row @ [1, 2, 4, 8]:x}" for row in signals[SIGNALS].to_numpy())
    for trade in offline_freqtrade.trades_of(backtester, analysed, timerange).itertuples():
        side = "short" if trade.is_short else "long"
        yield (
            f"{row_of(trade.open_date)},{row_of(trade.close_date)},{side},{trade.enter_tag},"
            f"{trade.exit_reason},{trade.profit_abs:.5f}"
        )


def main():
    forbid_network()
    offline_freqtrade.prepare([PAIR, LEADER])
    EXPECTED.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        markets = Markets(list(write_candles(folder).values()), None, folder)
        data, _ = markets.prepare("5m", [])
        for case in sys.argv[1:] or CASES:
            (folder / case).mkdir()
            lines = lines_for(CASES[case], data, folder / case)
            (EXPECTED / f"{case}.txt").write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()
