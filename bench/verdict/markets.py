"""Seeded markets of five years, and the true Sharpe ratio of their edge, without Lockstep."""

import math
import random
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CANDLES_A_DAY = 6
DAYS = 1826
CANDLES_A_YEAR = 365.25 * CANDLES_A_DAY
VOLATILITY = 0.5 / math.sqrt(CANDLES_A_YEAR)
CANDLES_A_TREND = 30 * CANDLES_A_DAY
FIRST_SECOND = 1_577_836_800
COST = 0.001 + 0.0005
"""Lockstep's default fee and slippage."""

Candle = tuple[float, float, float, float]


@dataclass(frozen=True)
class Process:
    """Both drifts are annual Sharpe ratios. The trend's sign flips at random, about monthly."""

    name: str
    drift: float = 0
    trend: float = 0

    def candles(self, seed: int) -> Iterator[Candle]:
        draws = random.Random(f"{self.name} {seed}")
        side = draws.choice((-1, 1))
        close = 100.0
        for _ in range(DAYS * CANDLES_A_DAY):
            if draws.random() * CANDLES_A_TREND < 1:
                side = -side
            drift = (self.drift + side * self.trend) / math.sqrt(CANDLES_A_YEAR)
            # Half the variance is subtracted, so that with no drift the price is a fair game.
            change = VOLATILITY * (drift + draws.gauss() - VOLATILITY / 2)
            # The extremes of a Brownian bridge. Without wicks a tight stop would be a free option.
            up = math.sqrt(change**2 + 2 * VOLATILITY**2 * draws.expovariate(1))
            down = math.sqrt(change**2 + 2 * VOLATILITY**2 * draws.expovariate(1))
            first, close = close, close * math.exp(change)
            high, low = first * math.exp((change + up) / 2), first * math.exp((change - down) / 2)
            yield first, high, low, close

    def write(self, seed: int, file: Path, digits: int = 10) -> Path:
        rows = ["time,open,high,low,close,volume"]
        for row, candle in enumerate(self.candles(seed)):
            prices = ",".join(f"{price:.{digits}g}" for price in candle)
            rows.append(f"{FIRST_SECOND + row * 86_400 // CANDLES_A_DAY},{prices},1")
        file.write_text("\n".join(rows) + "\n")
        return file


def crossing_returns(closes: list[float], fast: int, slow: int, shorts: bool) -> Iterator[float]:
    """The daily returns, after costs, of following the cross of two exponential averages."""
    fast_average = slow_average = closes[0]
    cash = day_before = 1.0
    quantity = 0.0
    was_above = False
    for row, close in enumerate(closes):
        if row % CANDLES_A_DAY == CANDLES_A_DAY - 1:
            equity = cash + quantity * close
            yield equity / day_before - 1
            day_before = equity
        fast_average += (close - fast_average) * 2 / (fast + 1)
        slow_average += (close - slow_average) * 2 / (slow + 1)
        is_above = fast_average > slow_average
        if is_above != was_above and row > slow:
            cash += quantity * close - COST * abs(quantity) * close
            quantity = (1 if is_above else -1 if shorts else 0) * cash / (close * (1 + COST))
            cash -= quantity * close + COST * abs(quantity) * close
        was_above = is_above


def true_sharpe(process: Process, fast: int, slow: int, shorts: bool, markets: int) -> float:
    """Measures the Sharpe ratio on separate markets, which no study sees."""
    returns: list[float] = []
    for seed in range(-markets, 0):
        closes = [candle[3] for candle in process.candles(seed)]
        returns += crossing_returns(closes, fast, slow, shorts)
    return statistics.fmean(returns) / statistics.stdev(returns) * math.sqrt(365.25)
