"""Stands in for `talib`, whose functions take arrays and give an array, or a tuple of them."""

import inspect
from collections.abc import Callable
from typing import Any

from lockstep._freqtrade.libraries.talib_formulas import FORMULAS, Formula, MaType

MA_Type = MaType

# All of TA-Lib's names, so that a loop over a group meets those that are missing here too.
_GROUPS = {
    "Cycle Indicators": (
        "HT_DCPERIOD HT_DCPHASE HT_PHASOR HT_SINE HT_TRENDMODE SWAK_2PHP SWAK_BP SWAK_HP"
    ),
    "Math Operators": ("ADD CUMSUM DIV MAX MAXINDEX MIN MININDEX MINMAX MINMAXINDEX MULT SUB SUM"),
    "Math Transform": ("ACOS ASIN ATAN CEIL COS COSH EXP FLOOR LN LOG10 SIN SINH SQRT TAN TANH"),
    "Momentum Indicators": (
        "AC ADX ADXR AO APO AROON AROONOSC ASI BOP CCI CG CHOP CHOPTR CMO CMOU COPPOCK CRSI CTI "
        "DOSC DPO DX ER ERI FISHER FOSC FRACTAL IBS IMI KDJ KST KSTEXT MACD MACDEXT MACDFIX MFI "
        "MINUS_DI MINUS_DM MOM PLUS_DI PLUS_DM PPO PSO QSTICK ROC ROCP ROCR ROCR100 RSI SI SMI "
        "SQZMOM STC STOCH STOCHF STOCHRSI TRIX TSI ULTOSC VHF VORTEX WAD WAVETREND WILLR"
    ),
    "Overlap Studies": (
        "ACCBANDS ALMA BBANDS CKSP DEMA DONCHIAN EMA FRAMA HMA HT_TRENDLINE ICHIMOKU KAMA KC MA "
        "MAMA MAVP MCGD MIDPOINT MIDPRICE RMA SAR SAREXT SMA SUPERTREND SWAK_BUTTER SWAK_GAUSS "
        "T3 TEMA TRIMA VIDYA VWMA WMA ZIGZAG ZLEMA"
    ),
    "Pattern Recognition": " ".join(sorted(name for name in FORMULAS if name.startswith("CDL"))),
    "Price Transform": ("AVGDEV AVGPRICE HA MEDPRICE TYPPRICE WCLPRICE"),
    "Statistic Functions": (
        "BETA CORREL KURTOSIS LINEARREG LINEARREG_ANGLE LINEARREG_INTERCEPT LINEARREG_SLOPE "
        "MEDIAN PERCENTILE PERCENTRANK STDDEV TSF VAR"
    ),
    "Volatility Indicators": ("ADR ATR BBW CVI MASSI NATR PERCENTB ROGERSSATCHELL RVI RVIR TRANGE"),
    "Volume Indicators": ("AD ADOSC CMF EFI EMV KVO MARKETFI NVI OBV PVI PVO PVT RVOL VWAP"),
}


def get_function_groups() -> dict[str, list[str]]:
    return {group: names.split() for group, names in _GROUPS.items()}


def get_functions() -> list[str]:
    return " ".join(_GROUPS.values()).split()


def _function(formula: Formula) -> Callable[..., Any]:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature(
        [inspect.Parameter(name, kind) for name in formula.inputs]
        + [inspect.Parameter(name, kind, default=None) for name in formula.settings]
    )

    def call(*args: Any, **kwargs: Any) -> Any:
        settings = signature.bind(*args, **kwargs).arguments
        arrays = [settings.pop(name) for name in formula.inputs]
        values = formula([array.number() for array in arrays], **settings)
        results = tuple(map(arrays[0].like, values))
        return results if len(results) > 1 else results[0]

    return call


globals().update({name: _function(formula) for name, formula in FORMULAS.items()})
__all__ = ["MA_Type", "get_function_groups", "get_functions"]
__all__ += list(FORMULAS)
