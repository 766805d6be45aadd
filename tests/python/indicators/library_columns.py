"""Plots qtpylib, technical, pandas_ta and ta. A name that ends in ! must agree to the last bit."""

import freqtrade.vendor.qtpylib.indicators as qtpylib
import pandas_ta
import ta
import technical.indicators as technical
from plotting import Plotting

COLUMNS = {}
HL, HLC = ["high", "low"], ["high", "low", "close"]


def add(module, prefix, label, inputs, *settings, lines=(None,), **keywords):
    """`inputs` names the columns that the function takes. If it is empty, it takes the frame."""
    function = getattr(module, label.rstrip("!").split()[0])

    def column(frame, line):
        result = function(*[frame[name] for name in inputs] or [frame], *settings, **keywords)
        return (
            result if line is None else result[line.rstrip("!") if isinstance(line, str) else line]
        )

    for line in lines:
        name = f"{prefix} {label}" if line is None else f"{prefix} {label} {line}"
        COLUMNS[name] = lambda frame, line=line: column(frame, line)


def of_qtpylib(*arguments, **keywords):
    add(qtpylib, "qtpylib", *arguments, **keywords)


def of_technical(*arguments, **keywords):
    add(technical, "technical", *arguments, **keywords)


def of_pandas_ta(*arguments, **keywords):
    add(pandas_ta, "pandas_ta", *arguments, **keywords)


for name in [
    "typical_price!",
    "mid_price!",
    "ibs!",
    "true_range",
    "atr",
    "chopiness",
    "awesome_oscillator",
    "rolling_vwap!",
    "pvt!",
]:
    of_qtpylib(name, [])
for name in [
    "sma",
    "wma!",
    "hma!",
    "rolling_std",
    "rolling_min!",
    "rolling_max!",
    "zlema!",
    "zlhma!",
    "roc!",
    "implied_volatility",
]:
    of_qtpylib(name, ["close"], 21)
of_qtpylib("zlsma!", ["close"], 21, 3)
of_qtpylib("returns!", ["close"])
of_qtpylib("zscore", [], 60)
of_qtpylib("atr exponential", [], exp=True)
of_qtpylib("awesome_oscillator weighted!", [], weighted=True)
of_qtpylib("heikinashi", [], lines=["open!", "high!", "low!", "close!"])
of_qtpylib("bollinger_bands", ["close"], lines=["lower", "mid!", "upper"])
of_qtpylib("weighted_bollinger_bands", ["close"], stds=1.5, lines=["lower"])
of_qtpylib("keltner_channel", [], lines=["mid", "upper"])
of_qtpylib("macd", ["close"], lines=["histogram!"])
of_qtpylib("stoch", [], lines=["slow_k!", "slow_d!"])
of_qtpylib("crossed!", ["close", "open"])
of_qtpylib("crossed_above!", ["close", "open"])
of_qtpylib("crossed_below!", ["volume"], 50)

for name in ["RMI", "VIDYA", "williams_percent!", "atr_percent", "chopiness", "cmf"]:
    of_technical(name, [])
for name in ["sma!", "ema", "zema", "tema", "hull_moving_average!", "vwma"]:
    of_technical(name, [], 50)
of_technical("vpci", [], 50, 70)
of_technical("bollinger_bands", [], ma_type="ema", lines=["bb_lower"])
of_technical("SSLChannels", [], lines=[0, 1])
of_technical("supertrend", [], lines=[0])
of_technical(
    "ichimoku",
    [],
    5,
    11,
    30,
    7,
    lines=["tenkan_sen!", "kijun_sen!", "senkou_span_a!", "senkou_span_b!", "cloud_red!"],
)
COLUMNS["technical supertrend down!"] = lambda f: technical.supertrend(f)[1] == "down"
COLUMNS["technical supertrend up!"] = lambda f: technical.supertrend(f)[1] == "up"

for name in [
    "sma!",
    "ema",
    "wma",
    "dema",
    "tema",
    "hma",
    "rma!",
    "zlma",
    "rsi!",
    "roc!",
    "mom!",
    "slope!",
]:
    of_pandas_ta(name, ["close"])
for name in ["atr", "cci", "willr!", "true_range!"]:
    of_pandas_ta(name, HLC)
of_pandas_ta("cti", ["close"], length=50)
of_pandas_ta("sma shifted!", ["close"], length=4, offset=2)
of_pandas_ta("efi of sma!", ["close", "volume"], length=7, mamode="sma")
of_pandas_ta("efi", ["close", "volume"])
of_pandas_ta("vwma!", ["close", "volume"], 50)
of_pandas_ta("mfi", [*HLC, "volume"])
of_pandas_ta("macd", ["close"], lines=["MACDh_12_26_9", "MACDs_12_26_9"])
of_pandas_ta("bbands", ["close"], 50, 2, lines=["BBL_50_2.0", "BBB_50_2.0", "BBP_50_2.0"])
of_pandas_ta("stoch", HLC, lines=["STOCHk_14_3_3", "STOCHd_14_3_3"])
of_pandas_ta("stochrsi", ["close"], 50, lines=["STOCHRSId_50_14_3_3"])
of_pandas_ta("supertrend", HLC, lines=["SUPERT_7_3.0", "SUPERTd_7_3.0!", "SUPERTl_7_3.0"])

for name in ["ema_indicator!", "sma_indicator!", "macd!", "macd_diff!"]:
    add(ta.trend, "ta", name, ["close"])
for name in ["ichimoku_base_line!", "ichimoku_a!", "ichimoku_b!"]:
    add(ta.trend, "ta", name, HL)
for name in ["bollinger_mavg!", "bollinger_lband", "bollinger_pband", "bollinger_lband_indicator!"]:
    add(ta.volatility, "ta", name, ["close"], 50)
for name in [
    "average_true_range",
    "keltner_channel_wband!",
    "keltner_channel_hband!",
    "donchian_channel_pband!",
    "donchian_channel_wband!",
    "donchian_channel_hband!",
]:
    add(ta.volatility, "ta", name, HLC)
add(ta.volatility, "ta", "keltner_channel_lband newer", HLC, original_version=False)
add(ta.volatility, "ta", "donchian_channel_mband shifted!", HLC, offset=2)
for name in ["rsi!", "stochrsi!", "stochrsi_d!", "roc!"]:
    add(ta.momentum, "ta", name, ["close"])
add(ta.momentum, "ta", "stoch_signal!", HLC)
COLUMNS["ta EMAIndicator!"] = lambda f: ta.trend.EMAIndicator(close=f["close"]).ema_indicator()


class LibraryColumns(Plotting):
    columns = COLUMNS
