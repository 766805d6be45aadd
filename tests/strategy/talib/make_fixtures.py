"""Writes TA-Lib's values for the indicators of panel.hpp. Needs TA-Lib 0.8.3 or newer.

Usage: make_fixtures.py DATA_ROOT [--every-row --into FOLDER]

DATA_ROOT is what the tests know as LOCKSTEP_TEST_DATA.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import talib
from numpy.typing import NDArray

Column = NDArray[np.float64]

GENERATED = "market.csv"
REAL = (
    "data/market/binance_5m/BTC_USDT-5m.csv.gz",
    "data/market/fx/XAUUSD-1h.csv.gz",
    "data/market/freqtrade_5m/TRX_BTC-5m.csv.gz",
)
HOUR = 3_600_000
# The values come close to the third-party files' own prices, so only a few are kept.
SAMPLES = 6


def generated_market(hours: int) -> str:
    """Whole-number prices, so that ties are common, with gaps and one flat stretch."""
    draw = random.Random(1)
    lines = ["timestamp,open,high,low,close,volume"]
    close = 1000
    for hour in range(hours):
        reach = 0 if 300 <= hour < 320 else 8
        first = close + draw.randint(-reach, reach) * (hour % 7 == 0)
        close = first + draw.randint(-reach, reach)
        high = max(first, close) + draw.randint(0, reach)
        low = min(first, close) - draw.randint(0, reach)
        time = 1_704_067_200_000 + hour * HOUR
        lines.append(f"{time},{first},{high},{low},{close},{draw.randint(1, 99)}")
    return "\n".join(lines) + "\n"


def daily_vwap(time: Column, *prices_and_volume: Column) -> Column:
    """TA-Lib's VWAP has no anchor, so it is given one day at a time."""
    starts = np.flatnonzero(np.diff(time // (24 * HOUR))) + 1
    days = zip(*(np.split(column, starts) for column in prices_and_volume), strict=True)
    return np.concatenate([talib.VWAP(*day) for day in days])


def indicators(candles: Column, period: int) -> dict[str, Column]:
    time, _, high, low, close, volume = candles.T.copy()
    values = {
        "SMA": talib.SMA(close, period),
        "EMA": talib.EMA(close, period),
        "WMA": talib.WMA(close, period),
        "HMA": talib.HMA(close, period),
        "MAX": talib.MAX(close, period),
        "MIN": talib.MIN(close, period),
        "ROC": talib.ROC(close, period),
        "VAR": talib.VAR(close, period),
        "STDDEV": talib.STDDEV(close, period),
        "RSI": talib.RSI(close, period),
        "CCI": talib.CCI(high, low, close, period),
        "MFI": talib.MFI(high, low, close, volume, period),
        "ATR": talib.ATR(high, low, close, period),
        "ADX": talib.ADX(high, low, close, period),
        "PLUS_DI": talib.PLUS_DI(high, low, close, period),
        "MINUS_DI": talib.MINUS_DI(high, low, close, period),
        "SAR": talib.SAR(high, low, 0.28 / period, 0.125),
        "OBV": talib.OBV(close, volume),
        "VWAP": daily_vwap(time, high, low, close, volume),
    }
    level, trend = talib.SUPERTREND(high, low, close, period, 3)
    band = ("upper", "middle", "lower")
    for name, parts, columns in (
        ("BBANDS", band, talib.BBANDS(close, period, 2, 2)),
        ("DONCHIAN", band, talib.DONCHIAN(high, low, period)),
        ("KC", band, talib.KC(high, low, close, period, 10, 2)),
        ("STOCHF", "kd", talib.STOCHF(high, low, close, period, 3)),
        ("STOCH", "kd", talib.STOCH(high, low, close, period, 4, slowd_period=3)),
        ("STOCHRSI", "kd", talib.STOCHRSI(close, period, period, 3)),
        ("MACD", ("line", "signal", "histogram"), talib.MACD(close, period, 26, 9)),
        ("SUPERTREND", ("level", "trend"), (level, np.where(trend, trend, np.nan))),
    ):
        for part, column in zip(parts, columns, strict=True):
            values[f"{name}.{part}"] = column
    return values


def describe(column: Column, every_row: bool) -> str:
    """The mean magnitude, which is the scale of errors, then row and value from the first row."""
    first = int(np.flatnonzero(~np.isnan(column))[0])
    count = len(column) - first if every_row else SAMPLES
    rows = np.linspace(first, len(column) - 1, count).round().astype(int)
    digits = 17 if every_row else 12
    samples = " ".join(f"{row} {column[row]:.{digits}g}" for row in rows)
    return f"{np.abs(column[first:]).mean():.12g} {samples}"


def fixture(file: Path, periods: tuple[int, ...], every_row: bool) -> str:
    candles = np.loadtxt(file, delimiter=",", skiprows=1)
    return "".join(
        f"{period} {name} {describe(column, every_row)}\n"
        for period in periods
        for name, column in indicators(candles, period).items()
    )


def main() -> None:
    here = Path(__file__).parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path)
    parser.add_argument("--every-row", action="store_true")
    parser.add_argument("--into", type=Path, default=here)
    options = parser.parse_args()

    (here / GENERATED).write_text(generated_market(640))
    jobs: list[tuple[Path, tuple[int, ...]]] = [(here / GENERATED, (2, 5, 14, 50))]
    jobs += [(options.data_root / name, (3, 14, 200)) for name in REAL]
    for file, periods in jobs:
        text = fixture(file, periods if options.every_row else periods[1:], options.every_row)
        (options.into / f"{file.name.split('.')[0]}.txt").write_text(text)


if __name__ == "__main__":
    main()
