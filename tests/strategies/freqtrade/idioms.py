"""What strategies do with pandas and NumPy. It runs on the real ones and on their stand-ins."""

from datetime import time
from functools import reduce

import numpy as np
import pandas as pd


def conditions(df):
    up, big = df["close"] > df["open"], df["volume"] > 150_000
    gappy = df["close"].where(big)
    df["and_or"] = (up & ~big) | (big ^ up)
    df["reduced"] = reduce(lambda a, b: a & b, [up, big, up.shift()])
    df["shifted_not"] = ~up.shift(fill_value=False)
    df["filled_not"] = ~up.shift(2).fillna(False).astype(bool)
    df["votes"] = up.astype(int) + big * 2 + (up + big)
    df["sum_of_bools"] = up.shift(fill_value=False) + up
    df["between"] = df["close"].between(df["open"], df["open"] * 1.002, inclusive="neither")
    df["isin"] = df["votes"].isin([0, 4])
    df["nan_compares"] = (gappy != gappy.shift()) * 2 + (gappy >= gappy.shift())
    df["where"] = np.where(up, df["high"], np.where(big, df["low"], np.nan))
    df["select"] = np.select([up & big, up], [1, df["low"]], default=-1)
    df["masked"] = df["close"].mask(lambda x: x > df["open"], lambda x: -x)
    df["logical"] = np.logical_or(np.logical_not(up), np.isnan(gappy))
    df["text"] = pd.Series(np.where(up, "up", "down"), index=df.index).shift() == "up"
    df.loc[up, "partly"] = df["low"]
    df.loc[big, ["partly", "flag"]] = (7.0, 1)
    df.loc[:4, "flag"] = 5


def gaps(df):
    up, big = df["close"] > df["open"], df["volume"] > 150_000
    gappy = df["close"].where(big)
    df["ffill"] = gappy.ffill()
    df["ffill_limit"] = gappy.ffill(limit=2)
    df["fillna"] = gappy.fillna(df["low"])
    df["fill_from_some"] = gappy.fillna(df["low"][up])
    df["where_from_some"] = df["high"].where(big, df["low"][up])
    df["combined"] = df["low"][up].combine_first(gappy)
    df["some_plus_all"] = df.loc[up, "low"] + df["high"]
    df["replaced"] = ((df["high"] - df["low"]) / up).replace([np.inf, -np.inf], np.nan)
    df["by_column"] = df[["votes", "flag"]].replace({"votes": {0: 9}})["votes"]
    df["add_filled"] = gappy.add(gappy.shift(), fill_value=1)
    df["row_max"] = pd.concat([gappy, df["open"].shift()], axis=1).max(axis=1)
    df["row_mean"] = pd.DataFrame({"a": gappy, "b": df["low"]}).mean(axis=1)
    df["maximum"] = np.maximum(gappy, df["open"]) + np.fmin(gappy, df["open"])
    df["nan_to_num"] = np.nan_to_num(gappy)
    df["clipped"] = df["close"].clip(lower=gappy.shift(), upper=101)


def numbers(df):
    change = df["close"].diff()
    df["pct"] = df["close"].pct_change(3).abs() ** 0.5
    df["rounded"] = df["close"].round(1) + np.floor(change) + np.sign(change)
    df["remainder"] = (change * 100).fillna(0).astype(int) % 7 + change // 0.1
    df["logs"] = np.log(df["close"] / df["open"]) + np.tanh(change) + np.sqrt(change)
    df["applied"] = change.apply(lambda x: x if x > 0 else 0)
    df["by_row"] = df.apply(lambda row: max(row["open"], row.close) - row["low"], axis=1)
    df["mapped"] = df["votes"].map({0: 10, 2: 20})
    df["assigned"] = df.assign(mid=lambda d: (d.high + d.low) / 2)["mid"]
    df["hour"] = df["date"].dt.hour + df["date"].dt.dayofweek * 100 + df["date"].dt.minute / 60
    df["later"] = (df["date"] + pd.Timedelta("90min")).dt.day
    df["day_volume"] = df.groupby(df["date"].dt.date)["volume"].cumsum()
    up = change > 0
    df["streak"] = up.groupby((up != up.shift()).cumsum()).cumcount()


def kept_by_functions(df):
    global smoothed
    smoothed, peak, seen = 100.0, 0.0, {"rises": 0}

    def smooth(row):
        global smoothed
        smoothed += (row["close"] - smoothed) / 4
        return smoothed

    def fall(price):
        nonlocal peak
        peak = max(peak, price)
        return peak - price

    def count(is_up):
        seen["rises"] = seen["rises"] + 1 if is_up else 0
        return seen["rises"]

    df["by_global"] = df.apply(smooth, axis=1)
    df["by_closure"] = df["close"].apply(fall)
    df["by_dict"] = (df["close"] > df["open"]).map(count)


def windows(df):
    window, weights = df["close"].rolling(5), np.arange(1, 6)
    df["weighted"] = window.apply(lambda x: np.dot(x, weights) / weights.sum(), raw=True)
    df["deviation"] = window.apply(lambda x: np.abs(x - x.mean()).mean())
    df["halves"] = window.apply(lambda x: (x[:2] + x[3:] * np.array([2, 3])).sum(), raw=True)
    df["rises"] = window.apply(lambda x: (x[1:] > x[:-1]).sum(), raw=True)
    df["place"] = window.apply(np.argmax) * 10 + window.apply(lambda x: x.argmin())


def whole_frames(df):
    bodies = df[["open", "close"]]
    df["above_low"] = bodies.sub(df["low"], axis=0).max(axis=1)
    df["both_high"] = bodies.gt(100).all(axis=1)
    df["joined"] = bodies.join(bodies.shift().add_prefix("last_"))["last_open"]
    df["greater"] = df["open"].combine(df["close"], max)
    df["scaled"] = np.interp(df["close"].shift(), [98, 100, 101], [0, 5, 1])
    df["morning"] = (df["date"].dt.time < time(9, 30)) & (df["date"] >= "2024-01-02")


def shifted_back(df):
    high = df["high"]
    is_peak = (high > high.shift()) & (high > high.shift(-1)) & (high > high.shift(-2))
    df["fractal"] = is_peak.shift(2)
    df["pivot"] = high.where(high == high.rolling(5, center=True).max()).shift(3).ffill()
    df["in_two_steps"] = (high.shift(-3) - high).shift(1).abs().shift(2)
    df["from_first"] = df["close"] / (df["close"].iloc[0] + df.loc[0, "open"])


def loops(df):
    df["band"] = 0.0
    for i in range(3, len(df)):
        before = df["band"].iat[i - 1]
        df.at[i, "band"] = df["low"].iat[i] if df["close"].iloc[i] < before else before + 0.5

    total, closes = np.zeros(len(df)), df["close"].values
    for i in range(len(df)):
        total[i] = total[i - 1] * 0.5 + total[i - 2] * 0.1 + closes[i]
    df["wrapped"] = total

    smooth = [closes[0]]
    for i in range(1, len(df)):
        if closes[i] > closes[i - 1]:
            smooth.append(smooth[-1] * 0.9 + 1)
        else:
            smooth.append(smooth[i - 1] / 2)
    df["appended"] = smooth

    runs, run = [], 0
    for start, end in zip(df["open"], df["close"], strict=True):
        run = run + 1 if end > start else 0
        runs.append(run + runs[-1] / 4 if runs else run)
    df["runs"] = pd.Series(runs, index=df.index)

    highs = [np.nan] * len(df)
    for i, row in enumerate(df.itertuples()):
        if i >= 5:
            highs[i] = df["high"].iloc[i - 5 : i].max() - row.close
    df["window"] = highs

    ahead = np.ones(len(df))
    for i in range(len(df) - 1):
        ahead[i + 1] = ahead[i] / 2 + closes[i + 1] - closes[i]
    df["next_row"] = ahead

    for index, row in df.iterrows():
        if row["close"] > row["open"]:
            df.loc[index, "visited"] = row["high"]
        if row["streak"] > 2:
            df.loc[index, "second_of_streak"] = df.loc[index - row["streak"] + 1, "low"]


def add_columns(df):
    for add in (
        conditions,
        gaps,
        numbers,
        windows,
        whole_frames,
        shifted_back,
        loops,
        kept_by_functions,
    ):
        add(df)
    return df
