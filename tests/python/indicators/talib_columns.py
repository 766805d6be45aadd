"""Plots TA-Lib's functions. A name that ends in ! must agree to the last bit."""

import talib
import talib.abstract as ta
from plotting import Plotting

COLUMNS = {}


def add(label, *settings, line=None, **keywords):
    def column(frame):
        frame = frame.assign(smooth=frame["close"].ewm(span=9).mean())
        result = getattr(ta, label.rstrip("!").split()[0])(frame, *settings, **keywords)
        return result if line is None else result[line]

    COLUMNS[label] = column


def gappy(frame):
    """It starts late, and is undefined wherever a candle has no volume."""
    return frame["close"].shift(5).where(frame["volume"] > 0)


for name in [
    "SMA!",
    "RSI!",
    "SUM!",
    "MOM!",
    "ROC!",
    "ROCP!",
    "ROCR!",
    "ROCR100!",
    "WILLR!",
    "MAX!",
    "MIN!",
    "MIDPOINT!",
    "MIDPRICE!",
    "MEDIAN!",
    "AROONOSC!",
    "TRANGE!",
    "BOP!",
    "AVGPRICE!",
    "MEDPRICE!",
    "TYPPRICE!",
    "WCLPRICE!",
    "ADD!",
    "SUB!",
    "MULT!",
    "DIV!",
    "CEIL!",
    "FLOOR!",
    "SQRT!",
    "CUMSUM!",
    "OBV!",
]:
    add(name)
for name in [
    "EMA",
    "WMA",
    "HMA",
    "RMA",
    "DEMA",
    "TEMA",
    "TRIMA",
    "ZLEMA",
    "KAMA",
    "T3",
    "CMO",
    "TRIX",
    "ER",
    "APO",
    "PPO",
    "ULTOSC",
    "CCI",
    "MFI",
    "AO",
    "ADX",
    "ADXR",
    "DX",
    "PLUS_DI",
    "MINUS_DI",
    "PLUS_DM",
    "MINUS_DM",
    "ATR",
    "NATR",
    "SAR",
    "AD",
    "ADOSC",
    "CMF",
    "EFI",
    "STDDEV",
    "VAR",
    "CORREL",
    "BETA",
    "TSF",
    "LINEARREG",
    "LINEARREG_SLOPE",
    "LINEARREG_INTERCEPT",
    "LINEARREG_ANGLE",
    "LN",
    "LOG10",
    "EXP",
]:
    add(name)
for name, lines in {
    "STOCH": ["slowk!", "slowd!"],
    "STOCHF": ["fastk!", "fastd!"],
    "STOCHRSI": ["fastk!", "fastd!"],
    "AROON": ["aroondown!", "aroonup!"],
    "HA": ["haopen!", "hahigh!", "halow!", "haclose!"],
    "MINMAX": ["min!", "max!"],
    "DONCHIAN": ["upperband!", "lowerband!"],
    "BBANDS": ["upperband", "middleband!", "lowerband"],
    "KC": ["upperband", "lowerband"],
    "MACD": ["macd", "macdsignal", "macdhist"],
    "SUPERTREND": ["supertrend", "trend!"],
}.items():
    for line in lines:
        add(f"{name} {line}", line=line.rstrip("!"))
# Where prices tie, the phase of a cycle is rounding noise. So these are given a smoothed price.
for name in ["HT_DCPERIOD", "HT_DCPHASE", "HT_TRENDLINE", "HT_TRENDMODE"]:
    add(name, price="smooth")
for name, lines in {
    "MAMA": ["mama", "fama"],
    "HT_PHASOR": ["inphase", "quadrature"],
    "HT_SINE": ["sine", "leadsine"],
}.items():
    for line in lines:
        add(f"{name} {line}", line=line, price="smooth")
add("MA type 7", 7, 7, price="smooth")
for name in ["KAMA", "PLUS_DI", "PLUS_DM", "NATR"]:
    add(f"{name} of 1", timeperiod=1)
for matype in [0, 1, 2, 3, 4, 5, 6, 8, 9, 12, 13]:
    add(f"MA type {matype}", 7, matype)
for matype in (2, 3, 6, 8, 9, 12):
    add(f"MACDEXT type {matype}", 9, matype, 4, 1, 3, 0, line="macdhist")

add("SMA of high!", timeperiod=5, price="high", unknown=3)
add("ATR of others", prices=["high", "open", "low"])
add("CORREL of others", 9, price0="close", price1="volume")
add("STOCHF by position", 7, 4, 1, 3, 0, line="fastd")
add(
    "BBANDS uneven",
    timeperiod=10,
    nbdevup=1.5,
    nbdevdn=3,
    matype=talib.MA_Type.EMA,
    line="lowerband",
)
add("STDDEV doubled", nbdev=2.0)
add("PPO swapped", 20, 5, 0)
add("ULTOSC unsorted", 20, 4, 9)
COLUMNS |= {
    "arrays STOCH!": lambda f: ta.STOCH(f["high"], f["low"], f["close"], 9)[1],
    "arrays made Function": lambda f: ta.Function("ema", timeperiod=4)(f["open"]),
    "plain MACD": lambda f: talib.MACD(f["close"].values, 5, slowperiod=8)[2],
    "plain ATR of late high": lambda f: talib.ATR(
        f["high"] + 0 * f["high"].shift(3), f["low"], f["close"]
    ),
    "gappy SMA!": lambda f: ta.SMA(gappy(f), 6),
    "gappy EMA": lambda f: ta.EMA(gappy(f), 6),
    "gappy RSI!": lambda f: ta.RSI(gappy(f), 6),
    "gappy CMO": lambda f: ta.CMO(gappy(f), 6),
    "gappy MOM!": lambda f: ta.MOM(gappy(f), 6),
}


class TalibColumns(Plotting):
    columns = COLUMNS
