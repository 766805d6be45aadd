"""Plots TA-Lib's candle patterns. A name that ends in ! must agree to the last bit."""

import talib
import talib.abstract as ta
from plotting import Plotting

NAMES = talib.get_function_groups()["Pattern Recognition"]
COLUMNS = {f"{name}!": getattr(ta, name) for name in NAMES}
COLUMNS["CDLMORNINGSTAR deep!"] = lambda frame: ta.CDLMORNINGSTAR(frame, penetration=0.9)


class PatternColumns(Plotting):
    columns = COLUMNS
