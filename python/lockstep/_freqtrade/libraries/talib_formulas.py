"""TA-Lib's functions on values. talib_functions.py and talib_abstract.py wrap them."""

import dataclasses
import functools
import math
import operator
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, TypeAlias, get_args

from lockstep import ta
from lockstep._freqtrade.libraries.gaps import defined_with, filled, may_have_gaps, note_exposed
from lockstep._tracing.indicators import indicator
from lockstep._tracing.language.keys import for_each_value
from lockstep._tracing.values import Number, Unavailable, Value, apply, node_of, select
from lockstep.strategy import Candle

Compute: TypeAlias = Callable[..., Any]
_PRICES = ("open", "high", "low", "close", "volume")


@dataclasses.dataclass(frozen=True)
class Formula:
    name: str
    inputs: tuple[str, ...]
    """As the plain function names them: `real`, `real0` and `real1`, or parts of a candle."""
    settings: dict[str, Any]
    """With their defaults, in order."""
    outputs: tuple[str, ...]
    compute: Compute
    ends_at_gap: bool

    def __call__(self, inputs: Sequence[Value], **settings: Any) -> tuple[Value, ...]:
        settings = {**self.settings, **settings}
        for name, setting in settings.items():
            period = node_of(setting).constant if "period" in name else None
            if period is not None and period < 1:
                raise ValueError(f"{name} of {self.name} must be at least 1")
        given = inputs
        # TA-Lib starts at the first row on which all inputs are defined.
        if len({value.node for value in inputs}) > 1 and any(v.node.op != "field" for v in inputs):
            together = functools.reduce(operator.add, inputs)
            inputs = [defined_with(value, together) for value in inputs]
        if self.ends_at_gap:
            inputs = [_until_gap(value) for value in inputs]
        named = dict(zip(self.inputs, inputs, strict=True))
        if set(named) <= set(_PRICES):
            inputs = [Candle.of(named.pop("close", inputs[0]), **named)]  # type: ignore[list-item]
        result = self.compute(*inputs, *settings.values())
        results = tuple(result) if len(self.outputs) > 1 else (result,)
        if self.settings:
            note_exposed(self.name, given, results)
        return results


FORMULAS: dict[str, Formula] = {}


def _define(
    name: str,
    compute: Compute,
    inputs: str = "real",
    outputs: str = "real",
    *,
    ends_at_gap: bool = False,
    **settings: Any,
) -> None:
    """`compute` gets the inputs, as one Candle if they are its parts, and then the settings."""
    FORMULAS[name] = Formula(
        name, tuple(inputs.split()), settings, tuple(outputs.split()), compute, ends_at_gap
    )


def _until_gap(value: Value) -> Value:
    return ta.until_gap(value) if may_have_gaps(value) else value


def _over_or_zero(part: Value, whole: Value) -> Value:
    return select(whole == 0, defined_with(0, part), part / whole)


class MaType(IntEnum):
    SMA = 0
    EMA = 1
    WMA = 2
    DEMA = 3
    TEMA = 4
    TRIMA = 5
    KAMA = 6
    MAMA = 7
    T3 = 8
    HMA = 9
    DISABLED = 10
    DEFAULT = 11
    ZLEMA = 12
    RMA = 13
    VIDYA = 14
    ALMA = 15


# How many rows each kind of average leaves undefined, for a period above 1.
_LOOKBACKS: dict[MaType, Callable[[Number], Number]] = {
    MaType.SMA: lambda period: period - 1,
    MaType.EMA: lambda period: period - 1,
    MaType.WMA: lambda period: period - 1,
    MaType.DEMA: lambda period: 2 * (period - 1),
    MaType.TEMA: lambda period: 3 * (period - 1),
    MaType.TRIMA: lambda period: period - 1,
    MaType.KAMA: lambda period: period,
    MaType.MAMA: lambda period: 32,
    MaType.T3: lambda period: 6 * (period - 1),
    MaType.HMA: lambda period: period - 2 + period**0.5 // 1,
    MaType.ZLEMA: lambda period: period - 1 + (period - 1) // 2,
    MaType.RMA: lambda period: period - 1,
}
_OTHER_KIND = "this matype is not supported; 0 to 9, 12 and 13 are"


def _by_kind(matype: Number, action: Callable[[MaType], Value]) -> Value:
    def of(kind: float) -> Value:
        return action(MaType(int(kind))) if kind in _LOOKBACKS else Unavailable(_OTHER_KIND)

    return Value(node_of(for_each_value(matype, of) if isinstance(matype, Value) else of(matype)))


def _average(real: Value, period: Number, matype: Number) -> Value:
    def of(kind: MaType) -> Value:
        if kind is MaType.MAMA:
            return select(period == 1, real, FORMULAS["MAMA"]([real])[0])
        return FORMULAS[kind.name]([real], timeperiod=period)[0]

    return _by_kind(matype, of)


def _lookback(period: Number, matype: Number) -> Value:
    return _by_kind(matype, lambda kind: select(period > 1, _LOOKBACKS[kind](period), 0))


def _bbands(real: Value, period: Number, up: Number, down: Number, matype: Number) -> Any:
    deviation = ta.std_dev(real, period)
    middle = _average(real, period, matype)
    middle = select(matype == MaType.MAMA, defined_with(middle, deviation), middle)
    return middle + deviation * up, middle, middle - deviation * down


def _fast_and_slow(real: Value, fast: Number, slow: Number, matype: Number) -> list[Value]:
    return [_average(real, apply(pick, fast, slow), matype) for pick in ("lesser", "greater")]


def _apo(real: Value, fast: Number, slow: Number, matype: Number) -> Value:
    quick, steady = _fast_and_slow(real, fast, slow, matype)
    return quick - steady


def _ppo(real: Value, fast: Number, slow: Number, matype: Number) -> Value:
    quick, steady = _fast_and_slow(real, fast, slow, matype)
    return _over_or_zero(quick - steady, steady) * 100


def _macdext(real: Value, *settings: Number) -> Any:
    fast, slow, signal = settings[:2], settings[2:4], settings[4:]
    if slow[0] < fast[0]:
        fast, slow = slow, fast
    # The average that is ready sooner starts late, so that both begin on the same row.
    longest = apply("greater", _lookback(*fast), _lookback(*slow))
    quick, steady = (
        _average(
            indicator("detail/late_start.LateStart", [real], [longest - _lookback(*its)]), *its
        )
        for its in (fast, slow)
    )
    smooth = _average(quick - steady, *signal)
    return defined_with(quick - steady, smooth), smooth, quick - steady - smooth


def _with_average(line: Value, period: Number, matype: Number) -> tuple[Value, Value]:
    mean = _average(line, period, matype)
    return defined_with(line, mean), mean


def _stochf(candle: Candle, k_period: Number, *d: Number) -> tuple[Value, Value]:
    return _with_average(ta.fast_stochastic(candle, k_period, 1).k, *d)


def _stoch(candle: Candle, period: Number, *averages: Number) -> tuple[Value, Value]:
    return _with_average(_stochf(candle, period, *averages[:2])[1], *averages[2:])


def _stochrsi(real: Value, period: Number, *rest: Number) -> tuple[Value, Value]:
    return _stochf(Candle.of(ta.running_rsi(real, period)), *rest)


def _cmo(real: Value, period: Number) -> Value:
    """After a gap, it stays at 0."""
    if not may_have_gaps(real):
        return ta.cmo(real, period)
    return defined_with(filled(ta.cmo(ta.until_gap(real), period), 0), ta.running_rsi(real, period))


def _roc(real: Value, period: Number) -> Value:
    return select(ta.lag(real, period) == 0, 0, (ta.rocr(real, period) - 1) * 100)


def _rocp(real: Value, period: Number) -> Value:
    return _over_or_zero(ta.momentum(real, period), ta.lag(real, period))


def _index(side: str) -> Compute:
    """With a period of 1, TA-Lib gives a share and not a percentage."""
    return lambda candle, period: (
        getattr(ta.directional(candle, period), side) / select(period == 1, 100, 1)
    )


def _natr(candle: Candle, period: Number) -> Value:
    return select(period == 1, ta.true_range(candle), ta.natr(candle, period))


def _kama(real: Value, period: Number) -> Value:
    return select(period == 1, real, ta.kama(real, period))


def _supertrend(candle: Candle, period: Number, multiple: Number) -> tuple[Value, Value]:
    level, rising = ta.supertrend(candle, period, multiple)
    return level, filled(defined_with(select(rising, 1, -1), level), 0)


def _field(function: Compute, name: str) -> Compute:
    return lambda *arguments: getattr(function(*arguments), name)


def _downwards(function: Compute) -> Compute:
    """TA-Lib lists a band's upper line first."""
    return lambda *arguments: function(*arguments)[::-1]


_HL, _HLC, _OHLC = "high low", "high low close", "open high low close"
_HLCV, _TWO = "high low close volume", "real0 real1"
_BAND, _MACD = "upperband middleband lowerband", "macd macdsignal macdhist"
_smoothed = functools.partial(_define, ends_at_gap=True)

_define("SMA", ta.running_mean, timeperiod=30)
_define("WMA", ta.wma, timeperiod=30)
_define("HMA", ta.hull, timeperiod=20)
_smoothed("EMA", ta.ema, timeperiod=30)
_smoothed("RMA", ta.wilder, timeperiod=30)
_smoothed("DEMA", ta.dema, timeperiod=30)
_smoothed("TEMA", ta.tema, timeperiod=30)
_smoothed("TRIMA", ta.trima, timeperiod=30)
_smoothed("ZLEMA", ta.zlema, timeperiod=30)
_smoothed("KAMA", _kama, timeperiod=30)
_smoothed("T3", ta.t3, timeperiod=5, vfactor=0.7)
_smoothed("MAMA", ta.mama, "real", "mama fama", fastlimit=0.5, slowlimit=0.05)
_define("MA", _average, timeperiod=30, matype=0)
_define("BBANDS", _bbands, "real", _BAND, timeperiod=20, nbdevup=2.0, nbdevdn=2.0, matype=0)
_define("DONCHIAN", _downwards(ta.donchian), _HL, _BAND, timeperiod=20)
_smoothed("KC", _downwards(ta.keltner), _HLC, _BAND, timeperiod=20, atrperiod=10, nbdev=2.0)
_define("MIDPOINT", lambda real, period: ta.donchian(Candle.of(real), period).middle, timeperiod=14)
_define("MIDPRICE", _field(ta.donchian, "middle"), _HL, timeperiod=14)
_define("SAR", _field(ta.sar, "level"), _HL, acceleration=0.02, maximum=0.2)
_define("SUPERTREND", _supertrend, _HLC, "supertrend trend", timeperiod=10, multiplier=3.0)

_define("RSI", ta.running_rsi, timeperiod=14)
_define("CMO", _cmo, timeperiod=14)
_define("MOM", ta.momentum, timeperiod=10)
_define("ROC", _roc, timeperiod=10)
_define("ROCP", _rocp, timeperiod=10)
_define("ROCR", ta.rocr, timeperiod=10)
_define("ROCR100", lambda real, period: ta.rocr(real, period) * 100, timeperiod=10)
_smoothed("TRIX", ta.trix, timeperiod=30)
_smoothed("ER", ta.efficiency, timeperiod=10)
_define("APO", _apo, fastperiod=12, slowperiod=26, matype=1)
_define("PPO", _ppo, fastperiod=12, slowperiod=26, matype=1)
_smoothed("MACD", ta.macd, "real", _MACD, fastperiod=12, slowperiod=26, signalperiod=9)
_define(
    "MACDEXT",
    _macdext,
    "real",
    _MACD,
    fastperiod=12,
    fastmatype=0,
    slowperiod=26,
    slowmatype=0,
    signalperiod=9,
    signalmatype=0,
)
_define(
    "STOCH",
    _stoch,
    _HLC,
    "slowk slowd",
    fastk_period=5,
    slowk_period=3,
    slowk_matype=0,
    slowd_period=3,
    slowd_matype=0,
)
_define("STOCHF", _stochf, _HLC, "fastk fastd", fastk_period=5, fastd_period=3, fastd_matype=0)
_define(
    "STOCHRSI",
    _stochrsi,
    "real",
    "fastk fastd",
    timeperiod=14,
    fastk_period=5,
    fastd_period=3,
    fastd_matype=0,
)
_define("WILLR", ta.williams_r, _HLC, timeperiod=14)
_define("ULTOSC", ta.ultimate, _HLC, timeperiod1=7, timeperiod2=14, timeperiod3=28)
_define("CCI", ta.cci, _HLC, timeperiod=14)
_smoothed("MFI", ta.mfi, _HLCV, timeperiod=14)
_define("BOP", ta.balance_of_power, _OHLC)
_define("AO", ta.awesome, _HL, fastperiod=5, slowperiod=34)
_define("AROON", lambda *given: ta.aroon(*given)[:2], _HL, "aroondown aroonup", timeperiod=14)
_define("AROONOSC", _field(ta.aroon, "oscillator"), _HL, timeperiod=14)
_define("ADX", _field(ta.adx, "adx"), _HLC, timeperiod=14)
_define("ADXR", ta.adxr, _HLC, timeperiod=14)
_define("DX", ta.dx, _HLC, timeperiod=14)
_define("PLUS_DI", _index("plus"), _HLC, timeperiod=14)
_define("MINUS_DI", _index("minus"), _HLC, timeperiod=14)
_define("PLUS_DM", _field(ta.movement, "plus"), _HL, timeperiod=14)
_define("MINUS_DM", _field(ta.movement, "minus"), _HL, timeperiod=14)

_define("TRANGE", ta.true_range, _HLC)
_smoothed("ATR", ta.atr, _HLC, timeperiod=14)
_smoothed("NATR", _natr, _HLC, timeperiod=14)

_define("OBV", lambda real, volume: ta.obv(Candle.of(real, volume=volume)), "real volume")
_smoothed("AD", ta.accumulation, _HLCV)
_smoothed("ADOSC", ta.chaikin_oscillator, _HLCV, fastperiod=3, slowperiod=10)
_define("CMF", ta.cmf, _HLCV, timeperiod=20)
_smoothed("EFI", ta.force_index, "close volume", timeperiod=13)

_smoothed("HT_DCPERIOD", _field(ta.hilbert_cycle, "period"))
_smoothed("HT_PHASOR", lambda real: ta.hilbert_cycle(real)[1:], "real", "inphase quadrature")
_smoothed("HT_DCPHASE", _field(ta.hilbert_phase, "phase"))
_smoothed("HT_SINE", lambda real: ta.hilbert_phase(real)[1:3], "real", "sine leadsine")
_smoothed("HT_TRENDLINE", _field(ta.hilbert_phase, "trendline"))
_smoothed(
    "HT_TRENDMODE", lambda real: select(ta.hilbert_phase(real).trending, 1, 0), "real", "integer"
)

_define("AVGPRICE", lambda c: (c.high + c.low + c.close + c.open) / 4, _OHLC)
_define("MEDPRICE", lambda c: (c.high + c.low) / 2, _HL)
_define("TYPPRICE", lambda c: c.typical_price, _HLC)
_define("WCLPRICE", lambda c: (c.high + c.low + c.close * 2) / 4, _HLC)
_define(
    "HA",
    lambda c: operator.attrgetter(*_PRICES[:4])(ta.heikin_ashi(c)),
    _OHLC,
    "haopen hahigh halow haclose",
)

_define(
    "STDDEV", lambda real, period, times: ta.std_dev(real, period) * times, timeperiod=5, nbdev=1.0
)
# TA-Lib's VAR takes nbdev, and does nothing with it.
_define("VAR", lambda real, period, _: ta.variance(real, period), timeperiod=5, nbdev=1.0)
_define("MEDIAN", ta.rolling_quantile, timeperiod=30)
_define("CORREL", _field(ta.correlation, "correlation"), _TWO, timeperiod=30)
_define("BETA", ta.beta, _TWO, timeperiod=5)
_define("LINEARREG", _field(ta.regression, "value"), timeperiod=14)
_define("LINEARREG_SLOPE", _field(ta.regression, "slope"), timeperiod=14)
_define("LINEARREG_INTERCEPT", _field(ta.regression, "intercept"), timeperiod=14)
_define("LINEARREG_ANGLE", _field(ta.regression, "angle"), timeperiod=14)
_define("TSF", _field(ta.regression, "forecast"), timeperiod=14)

_define("SUM", ta.running_sum, timeperiod=30)
_smoothed("CUMSUM", ta.cumulative_sum)
_define("MAX", ta.highest, timeperiod=30)
_define("MIN", ta.lowest, timeperiod=30)
_define(
    "MINMAX",
    lambda *given: (ta.lowest(*given), ta.highest(*given)),
    "real",
    "min max",
    timeperiod=30,
)
_define("ADD", operator.add, _TWO)
_define("SUB", operator.sub, _TWO)
_define("MULT", operator.mul, _TWO)
_define("DIV", operator.truediv, _TWO)
_define("CEIL", math.ceil)
_define("FLOOR", math.floor)
_define("SQRT", functools.partial(apply, "sqrt"))
_define("EXP", functools.partial(apply, "exp"))
_define("LN", functools.partial(apply, "log"))
_define("LOG10", lambda real: apply("log", real) / math.log(10))

# The names that TA-Lib does not make by dropping the underscores.
_PATTERN_NAMES = {
    "gap_side_by_side_white": "GAPSIDESIDEWHITE",
    "gap_three_methods": "XSIDEGAP3METHODS",
    "concealing_baby_swallow": "CONCEALBABYSWALL",
    "modified_hikkake": "HIKKAKEMOD",
    "stalled": "STALLEDPATTERN",
}
_PENETRATIONS = {"dark_cloud_cover": 0.5, "mat_hold": 0.5, "abandoned_baby": 0.3}
_PENETRATIONS |= {
    f"{time}{doji}_star": 0.3 for time in ("morning", "evening") for doji in ("", "_doji")
}


def _define_pattern(name: ta.Pattern) -> None:
    usual = name.replace("two", "2").replace("three", "3").replace("_", "").upper()
    settings: dict[str, Any] = {"penetration": _PENETRATIONS[name]} if name in _PENETRATIONS else {}
    _define(
        "CDL" + _PATTERN_NAMES.get(name, usual),
        lambda candle, *penetration: filled(ta.candle_pattern(candle, name, *penetration), 0),
        _OHLC,
        "integer",
        **settings,
    )


for _name in get_args(ta.Pattern):
    _define_pattern(_name)
