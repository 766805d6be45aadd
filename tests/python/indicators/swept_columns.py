"""Gives the stand-ins a parameter for a period. A name that ends in ! must be exact."""

import freqtrade.vendor.qtpylib.indicators as qtpylib
import pandas_ta
import talib.abstract as ta
import technical.indicators as technical
from freqtrade.strategy import IntParameter
from plotting import Plotting
from ta.volatility import donchian_channel_pband

# It is not the default, so that a parameter which had been fixed at that would show.
PERIOD = 9
COLUMNS = {
    "STOCHRSI!": lambda f, n: ta.STOCHRSI(f, n, n - 2, n // 2)["fastd"],
    "MA": lambda f, n: ta.MA(f, n, matype=n % 4),
    "APO": lambda f, n: ta.APO(f, n, 20),
    "MACDEXT": lambda f, n: ta.MACDEXT(f, n, 1, 7, 1)["macd"],
    "PLUS_DI": lambda f, n: ta.PLUS_DI(f, n),
    "rolling max!": lambda f, n: f["high"].rolling(n).max(),
    "rolling sum!": lambda f, n: f["volume"].rolling(n, min_periods=n - 3).sum(),
    "ewm!": lambda f, n: f["close"].ewm(span=n).mean(),
    "bollinger_bands": lambda f, n: qtpylib.bollinger_bands(f["close"], n, n / 4)["lower"],
    "hull_moving_average!": lambda f, n: qtpylib.hull_moving_average(f["close"], n),
    "zlema!": lambda f, n: qtpylib.zlema(f["close"], n),
    "ichimoku!": lambda f, n: technical.ichimoku(f, n, displacement=n)["senkou_span_a"],
    "supertrend!": lambda f, n: technical.supertrend(f, n, n / 3)[1] == "up",
    "zlma": lambda f, n: pandas_ta.zlma(f["close"], length=n),
    "macd": lambda f, n: pandas_ta.macd(f["close"], signal=n)[f"MACDs_12_26_{n}"],
    "donchian!": lambda f, n: donchian_channel_pband(f["high"], f["low"], f["close"], n),
}


class SweptColumns(Plotting):
    columns = COLUMNS
    period = IntParameter(4, 50, default=20, space="buy")

    def settings(self):
        return [self.period.value]
