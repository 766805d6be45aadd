"""Traces what of lockstep.ta no stand-in uses, under the names of TA-Lib's equivalents."""

import lockstep as ls
from lockstep import ta


class CatalogueColumns(ls.Strategy):
    def on_candle(self, candle, position, orders):
        close = candle.close
        columns = {
            "SMA": ta.sma(close),
            "RSI": ta.rsi(close),
            "ROC": ta.roc(close),
            "SUM": ta.rolling_sum(close, 30),
            "STOCH slowd": ta.slow_stochastic(candle).d,
            "STOCHF fastd": ta.fast_stochastic(candle).d,
            "STOCHRSI fastd": ta.stoch_rsi(close).d,
            "BBANDS lowerband": ta.bollinger(close).lower,
            "APO": ta.price_oscillator(close).absolute,
            "PPO": ta.price_oscillator(close).percent,
            "VWMA": ta.vwma(candle),
            "CTI": ta.cti(close, 50),
            "ICHIMOKU senkouspanb": ta.ichimoku(candle).leading_b,
        }
        for name, value in columns.items():
            orders.trace(name, value)
