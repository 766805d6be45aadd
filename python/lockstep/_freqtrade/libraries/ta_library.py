"""Stands in for the package `ta`. Its modules share no name, so this answers for them all."""

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any

from lockstep import ta
from lockstep._freqtrade.libraries import qtpylib
from lockstep._freqtrade.libraries.columns import own_names
from lockstep._freqtrade.libraries.gaps import filled
from lockstep._freqtrade.libraries.windows import Ewm, Rolling
from lockstep._freqtrade.notes import note
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import Number, Unavailable, select

_FILLED = "fillna=True of the package ta is not supported"
Lines = dict[str, Any]


class _Indicator:
    """An object of one of the package's classes, which has a method for each line."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._lines:
            raise AttributeError(name)
        return lambda: self._lines[name]


def _as_class(lines_of: Callable[..., Lines]) -> Callable[..., Any]:
    signature = inspect.signature(lines_of)

    def construct(*args: Any, **kwargs: Any) -> Any:
        if signature.bind(*args, **kwargs).arguments.get("fillna"):
            return Unavailable(_FILLED)
        return _Indicator(lines_of(*args, **kwargs))

    return construct


def _add_functions(
    lines_of: Callable[..., Lines], names: str, without: str = "", **defaults: Number
) -> None:
    """Gives lines as functions, which may lack settings of the class or have other defaults."""
    kept = [
        one
        for name, one in inspect.signature(lines_of).parameters.items()
        if name not in without.split()
    ]
    signature = inspect.Signature(kept)

    def line(name: str, *args: Any, **kwargs: Any) -> Any:
        arguments = defaults | signature.bind(*args, **kwargs).arguments
        return getattr(_as_class(lines_of)(**arguments), name)()

    globals().update({name: functools.partial(line, name) for name in names.split()})


def _smoothed(series: Any, window: Number) -> Any:
    return Ewm(series, span=window, min_periods=window, adjust=False).mean()


def _flag(condition: Any) -> Any:
    return condition.like(select(condition.number(), 1, 0))


def _ema(close: Any, window: Number = 14, fillna: bool = False) -> Lines:
    return {"ema_indicator": _smoothed(close, window)}


def _sma(close: Any, window: Number = 12, fillna: bool = False) -> Lines:
    return {"sma_indicator": Rolling(close, window).mean()}


def _macd(
    close: Any,
    window_slow: Number = 26,
    window_fast: Number = 12,
    window_sign: Number = 9,
    fillna: bool = False,
) -> Lines:
    line = _smoothed(close, window_fast) - _smoothed(close, window_slow)
    signal = _smoothed(line, window_sign)
    return {"macd": line, "macd_signal": signal, "macd_diff": line - signal}


def _ichimoku(
    high: Any,
    low: Any,
    window1: Number = 9,
    window2: Number = 26,
    window3: Number = 52,
    visual: bool = False,
    fillna: bool = False,
) -> Lines:
    def middle(window: Number, least: Number | None = None) -> Any:
        return 0.5 * (Rolling(high, window, least).max() + Rolling(low, window, least).min())

    shifted = Unavailable(
        "visual=True looks ahead: it fills the first rows with the whole column's mean"
    )
    return {
        "ichimoku_conversion_line": middle(window1),
        "ichimoku_base_line": middle(window2),
        "ichimoku_a": shifted if visual else 0.5 * (middle(window1) + middle(window2)),
        "ichimoku_b": shifted if visual else middle(window3, 0),
    }


def _atr(high: Any, low: Any, close: Any, window: Number = 14, fillna: bool = False) -> Lines:
    ranges = qtpylib.true_range({"high": high, "low": low, "close": close})
    return {"average_true_range": close.like(filled(ta.wilder(ranges.number(), window), 0))}


def _band(prefix: str, close: Any, lower: Any, middle: Any, upper: Any) -> Lines:
    lines = {
        "lband": lower,
        "mband": middle,
        "hband": upper,
        "wband": (upper - lower) / middle * 100,
        "pband": (close - lower) / (upper - lower),
        "lband_indicator": _flag(close < lower),
        "hband_indicator": _flag(close > upper),
    }
    return {f"{prefix}_{name}": line for name, line in lines.items()}


def _bollinger(
    close: Any, window: Number = 20, window_dev: Number = 2, fillna: bool = False
) -> Lines:
    middle, reach = Rolling(close, window).mean(), window_dev * Rolling(close, window).std(ddof=0)
    lines = _band("bollinger", close, middle - reach, middle, middle + reach)
    place = select(reach.number() == 0, math.nan, lines["bollinger_pband"].number())
    return lines | {"bollinger_mavg": middle, "bollinger_pband": close.like(place)}


def _keltner(
    high: Any,
    low: Any,
    close: Any,
    window: Number = 20,
    window_atr: Number = 10,
    fillna: bool = False,
    original_version: bool = True,
    multiplier: Number = 2,
) -> Lines:
    if original_version:
        middle = Rolling((high + low + close) / 3, window).mean()
        upper = Rolling((4 * high - 2 * low + close) / 3, window, 0).mean()
        lower = Rolling((4 * low - 2 * high + close) / 3, window, 0).mean()
    else:
        middle = _smoothed(close, window)
        reach = multiplier * _atr(high, low, close, window_atr)["average_true_range"]
        lower, upper = middle - reach, middle + reach
    return _band("keltner_channel", close, lower, middle, upper)


def _donchian(
    high: Any, low: Any, close: Any, window: Number = 20, offset: Number = 0, fillna: bool = False
) -> Lines:
    lower, upper = Rolling(low, window).min(), Rolling(high, window).max()
    lines = _band("donchian_channel", close, lower, Rolling(close, window).mean(), upper)
    lines["donchian_channel_mband"] = (upper - lower) / 2 + lower
    return {name: line.shift(offset) for name, line in lines.items()}


def _rsi(close: Any, window: Number = 14, fillna: bool = False) -> Lines:
    change = ta.momentum(close.number(), 1)
    gains, losses = (
        Ewm(
            close.like(select(move > 0, move, 0)),
            alpha=1 / window,
            min_periods=window,
            adjust=False,
        )
        .mean()
        .number()
        for move in (change, -change)
    )
    return {"rsi": close.like(select(losses == 0, 100, 100 - 100 / (1 + gains / losses)))}


def _stochrsi(
    close: Any, window: Number = 14, smooth1: Number = 3, smooth2: Number = 3, fillna: bool = False
) -> Lines:
    strength = _rsi(close, window)["rsi"]
    place = _donchian(strength, strength, strength, window)["donchian_channel_pband"]
    line = Rolling(place, smooth1).mean()
    return {"stochrsi": place, "stochrsi_k": line, "stochrsi_d": Rolling(line, smooth2).mean()}


def _stoch(
    high: Any,
    low: Any,
    close: Any,
    window: Number = 14,
    smooth_window: Number = 3,
    fillna: bool = False,
) -> Lines:
    both = qtpylib.stoch(
        {"high": high, "low": low, "close": close}, window, smooth_window, fast=True
    )
    return {"stoch": both["fast_k"], "stoch_signal": both["fast_d"]}


def _roc(close: Any, window: Number = 12, fillna: bool = False) -> Lines:
    return {"roc": qtpylib.roc(close, window) * 100}


def dropna(df: Any) -> Any:
    if not set(df.columns) <= {"date", "open", "high", "low", "close", "volume"}:
        raise Refusal("ta.utils.dropna would drop rows; call it before any column is added")
    note(
        "would drop the candles that have no volume; they are kept, so signals near one may differ"
    )
    return df.copy()


EMAIndicator = _as_class(_ema)
SMAIndicator = _as_class(_sma)
MACD = _as_class(_macd)
IchimokuIndicator = _as_class(_ichimoku)
AverageTrueRange = _as_class(_atr)
BollingerBands = _as_class(_bollinger)
KeltnerChannel = _as_class(_keltner)
DonchianChannel = _as_class(_donchian)
RSIIndicator = _as_class(_rsi)
StochRSIIndicator = _as_class(_stochrsi)
StochasticOscillator = _as_class(_stoch)
ROCIndicator = _as_class(_roc)

_add_functions(_ema, "ema_indicator", window=12)
_add_functions(_sma, "sma_indicator")
_add_functions(_macd, "macd", without="window_sign")
_add_functions(_macd, "macd_signal macd_diff")
_add_functions(_ichimoku, "ichimoku_conversion_line ichimoku_base_line ichimoku_a", "window3")
_add_functions(_ichimoku, "ichimoku_b", without="window1")
_add_functions(_atr, "average_true_range")
_add_functions(_bollinger, "bollinger_mavg", without="window_dev")
_add_functions(_bollinger, "bollinger_hband bollinger_lband bollinger_wband bollinger_pband")
_add_functions(_bollinger, "bollinger_hband_indicator bollinger_lband_indicator")
_add_functions(_keltner, "keltner_channel_mband keltner_channel_hband keltner_channel_lband")
_add_functions(_keltner, "keltner_channel_wband keltner_channel_pband")
_add_functions(_keltner, "keltner_channel_hband_indicator keltner_channel_lband_indicator")
_add_functions(_donchian, "donchian_channel_hband donchian_channel_lband")
_add_functions(
    _donchian, "donchian_channel_mband donchian_channel_wband donchian_channel_pband", window=10
)
_add_functions(_rsi, "rsi")
_add_functions(_stochrsi, "stochrsi stochrsi_k stochrsi_d")
_add_functions(_stoch, "stoch stoch_signal")
_add_functions(_roc, "roc")


__all__ = own_names(globals())
