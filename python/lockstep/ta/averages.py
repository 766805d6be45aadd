"""Moving averages."""

from lockstep._tracing.indicators import indicator
from lockstep._tracing.values import Number, Value


def sma(series: Number, period: Number = 30) -> Value:
    """The simple moving average. TA-Lib: SMA."""
    return indicator("averages.Sma", [series], [period])


def ema(series: Number, period: Number = 30) -> Value:
    """The exponential moving average, started from the mean of `period` values. TA-Lib: EMA."""
    return indicator("ema.Ema", [series], [period])


def wilder(series: Number, period: Number = 14) -> Value:
    """Wilder's smoothing: like ema(), with the weight 1 / period. TA-Lib: RMA."""
    return indicator("detail/smoothing.Wilder", [series], [period])


def wma(series: Number, period: Number = 30) -> Value:
    """The mean with weights from 1 to `period`, the newest heaviest. TA-Lib: WMA."""
    return indicator("averages.Wma", [series], [period])


def hull(series: Number, period: Number = 20) -> Value:
    """Hull's moving average. TA-Lib: HMA."""
    return indicator("averages.Hull", [series], [period])


def dema(series: Number, period: Number = 30) -> Value:
    """The double exponential moving average. TA-Lib: DEMA."""
    return indicator("smoothers/repeated.Dema", [series], [period])


def tema(series: Number, period: Number = 30) -> Value:
    """The triple exponential moving average. TA-Lib: TEMA."""
    return indicator("smoothers/repeated.Tema", [series], [period])


def t3(series: Number, period: Number = 5, factor: Number = 0.7) -> Value:
    """Tillson's blend of six EMAs in a row. TA-Lib: T3."""
    return indicator("smoothers/repeated.T3", [series], [period, factor])


def trima(series: Number, period: Number = 30) -> Value:
    """The triangular moving average. TA-Lib: TRIMA."""
    return indicator("smoothers/repeated.Trima", [series], [period])


def zlema(series: Number, period: Number = 30) -> Value:
    """The zero-lag exponential moving average. TA-Lib: ZLEMA."""
    return indicator("smoothers/zlema.Zlema", [series], [period])


def efficiency(series: Number, period: Number = 10) -> Value:
    """The change over `period` candles, as a share of the distance gone. TA-Lib: ER."""
    return indicator("smoothers/adaptive.Efficiency", [series], [period])


def kama(series: Number, period: Number = 30) -> Value:
    """Kaufman's adaptive moving average. TA-Lib: KAMA."""
    return indicator("smoothers/adaptive.Kama", [series], [period])


def vidya(
    series: Number, period: Number = 12, momentum_period: Number = 9, *, from_zero: bool = False
) -> Value:
    """Chande's variable index dynamic average, started from the series or from 0.

    TA-Lib: VIDYA, which starts in another way.
    """
    start = ["StartFrom::zero"] if from_zero else []
    return indicator("smoothers/adaptive.Vidya", [series], [period, momentum_period], options=start)


def ewm(series: Number, alpha: Number, min_count: Number = 1, *, adjust: bool = True) -> Value:
    """pandas' exponentially weighted mean. For a span, `alpha` is 2 / (span + 1)."""
    options = [] if adjust else ["Adjust::none"]
    return indicator("smoothers/ewm.Ewm", [series], [alpha, min_count], options=options)
