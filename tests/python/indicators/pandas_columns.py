"""Plots pandas' windows. A name that ends in ! must agree to the last bit."""

from plotting import Plotting

COLUMNS = {}


def gappy(frame):
    """It starts late, changes its sign, and is undefined on about a tenth of the candles."""
    return (frame["close"] - frame["open"].shift(3)).where(frame["close"] != frame["open"])


def infinite(frame):
    return (frame["high"] - frame["low"]) / (frame["close"] - frame["open"])


def add(label, window):
    for name in ["sum!", "mean!", "max!", "min!", "count!", "median!", "var", "std"]:
        COLUMNS[f"{label} {name}"] = lambda frame, name=name: getattr(
            window(frame), name.rstrip("!")
        )()


add("full", lambda f: f["close"].rolling(20))
add("partial", lambda f: gappy(f).rolling(9, min_periods=3))
add("infinite", lambda f: infinite(f).rolling(4))
for name in ["sum", "mean", "max", "min", "count", "var", "std"]:
    COLUMNS[f"expanding {name}"] = lambda f, name=name: getattr(gappy(f).expanding(4), name)()
COLUMNS |= {
    "sum of none!": lambda f: gappy(f).rolling(2, min_periods=0).sum(),
    "sum of conditions!": lambda f: (f["close"] > f["open"]).rolling(5).sum(),
    "population std": lambda f: gappy(f).rolling(6, min_periods=1).std(ddof=0),
    "std of one": lambda f: f["close"].rolling(1).std().fillna(7),
    "quantile": lambda f: gappy(f).rolling(12, min_periods=2).quantile(0.8),
    "agg!": lambda f: f["low"].rolling(3).agg("min"),
    "cov": lambda f: f["close"].rolling(30).cov(f["volume"]),
    "corr": lambda f: f["close"].rolling(60).corr(f["volume"]),
    "apply": lambda f: (
        gappy(f).rolling(3).apply(lambda x: x[0] if x[-1] > 0 else x.mean(), raw=True)
    ),
    "centred and shifted!": lambda f: (
        f["high"].rolling(4, min_periods=1, center=True).max().shift(3)
    ),
    "ewm span!": lambda f: f["close"].ewm(span=12).mean(),
    "ewm com!": lambda f: gappy(f).ewm(com=4.5, min_periods=6).mean(),
    "ewm alpha!": lambda f: gappy(f).ewm(alpha=0.1, adjust=False).mean(),
    "ewm halflife": lambda f: infinite(f).ewm(halflife=5).mean(),
    "cumsum!": lambda f: gappy(f).cumsum(),
    "cummax!": lambda f: gappy(f).cummax(),
    "cummin!": lambda f: gappy(f).cummin(),
    "cumprod!": lambda f: (f["close"] / f["close"].shift(1)).cumprod(),
    "ffill!": lambda f: gappy(f).ffill(),
}


class PandasColumns(Plotting):
    columns = COLUMNS
