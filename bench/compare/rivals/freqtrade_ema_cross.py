"""ema_cross on one pair in freqtrade's backtester, driven as its parameter search drives it."""

import logging
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from freqtrade.enums import RunMode
from freqtrade.exchange import Exchange
from freqtrade.optimize.backtesting import Backtesting

from ..candles import PRICES, read_candles
from ..workload import CASH, FEE, SLIPPAGE, Outcome, Run, Workload

PAIR = "COIN/USDT"
# Steps so fine that rounding hardly matters, and no limits.
MARKET = {
    "symbol": PAIR,
    "base": "COIN",
    "quote": "USDT",
    "active": True,
    "spot": True,
    "precision": {"price": 1e-10, "amount": 1e-10},
    "limits": {name: {"min": None, "max": None} for name in ("amount", "cost", "leverage")},
}


class OfflineExchange(Exchange):
    def reload_markets(self, *_arguments: object, **_options: object) -> None:
        self._markets = {PAIR: MARKET}


def prepare(workload: Workload) -> Callable[[], Run]:
    logging.getLogger("freqtrade").setLevel(logging.ERROR)
    candles = read_candles(workload.files[0])
    frame = pd.DataFrame({name: getattr(candles, name) for name in PRICES}).assign(volume=1.0)
    # The strategy ignores time, and freqtrade would spend time on each gap.
    frame.insert(0, "date", pd.date_range("2020-01-01", periods=len(frame), freq="5min", tz="UTC"))
    with tempfile.TemporaryDirectory() as folder:
        config = _config(workload, Path(folder))
        backtester = Backtesting(config, OfflineExchange(config, validate=False))
    strategy = backtester.strategylist[0]
    backtester._set_strategy(strategy)

    def sweep(data: pd.DataFrame) -> Run:
        first, last = (data["date"].iloc[at].to_pydatetime() for at in (0, -1))
        seconds, outcomes = 0.0, {}
        for values in workload.sets():
            strategy.fast_period, strategy.slow_period = values
            started = time.perf_counter()
            result = backtester.backtest(strategy.advise_all_indicators({PAIR: data}), first, last)
            seconds += time.perf_counter() - started
            outcomes[values] = _with_slippage(result["results"])
        return Run(seconds, len(data), outcomes)

    sweep(frame.head(1000))
    return lambda: sweep(frame)


def _config(workload: Workload, folder: Path) -> dict[str, Any]:
    # freqtrade has no slippage, and its ROI is after fees. These put the levels at our prices.
    stop = (1 + SLIPPAGE) * (1 - workload.fixed["stop"]) - 1
    roi = (1 + SLIPPAGE) * (1 + workload.fixed["target"]) * (1 - FEE) / (1 + FEE) - 1
    return {
        # This is freqtrade's leanest mode, with no progress bar or wallet record per candle.
        "runmode": RunMode.HYPEROPT,
        "dry_run": True,
        "exchange": {"name": "binance", "pair_whitelist": [PAIR], "pair_blacklist": []},
        "pairlists": [{"method": "StaticPairList"}],
        "strategy": "EmaCross",
        "strategy_path": str(Path(__file__).parent),
        "user_data_dir": folder,
        "datadir": folder,
        "timeframe": "5m",
        "stake_currency": "USDT",
        "stake_amount": "unlimited",
        "tradable_balance_ratio": 0.99,
        "dry_run_wallet": CASH,
        "max_open_trades": 1,
        "fee": FEE,
        "stoploss": stop,
        "minimal_roi": {"0": roi},
        "entry_pricing": {"price_side": "other"},
        "exit_pricing": {"price_side": "other"},
    }


def _with_slippage(trades: pd.DataFrame) -> Outcome:
    """What freqtrade's own fills come to with our stake and costs."""
    bought = trades["open_rate"] * (1 + SLIPPAGE) * (1 + FEE)
    sold = trades["close_rate"] * np.where(trades["exit_reason"] == "roi", 1, 1 - SLIPPAGE)
    return Outcome(len(trades), CASH * float((sold * (1 - FEE) / bought).prod()))
