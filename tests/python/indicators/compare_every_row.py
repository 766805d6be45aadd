"""Compares every row of every column with the real libraries. See originals.py for what it needs.

Usage: compare_every_row.py PROGRAM CANDLES.csv.gz...

It lists the columns that differ on some row by more than the tests allow, and then gives totals.
"""

import argparse
from collections import Counter

import numpy as np
import pandas as pd
from markets import hours
from originals import original_columns
from traces import SUITES, TOLERANCE, traced_columns


def read(file):
    """The candles are given new times, so that there is no gap for either side to fill."""
    frame = pd.read_csv(file)[["open", "high", "low", "close", "volume"]].astype(float)
    frame.insert(0, "date", hours(len(frame)))
    return frame


def errors(own, original):
    """Each row's difference, as a share of the column's mean size."""
    finite = original[np.isfinite(original)]
    size = np.abs(finite).mean() if finite.any() else 1
    with np.errstate(invalid="ignore"):
        difference = np.nan_to_num(np.abs(own - original) / size, nan=np.inf, posinf=np.inf)
    return np.where((own == original) | (np.isnan(own) & np.isnan(original)), 0, difference)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("program")
    parser.add_argument("files", nargs="+")
    parser.add_argument("--suites", nargs="+", default=SUITES)
    options = parser.parse_args()
    totals = Counter()
    for file in options.files:
        frame = read(file)
        print(f"{file}: {len(frame)} rows")
        for suite in options.suites:
            own = traced_columns(options.program, suite, frame)
            for name, original in original_columns(suite, frame, own).items():
                error = errors(own[name], original)
                is_exact = name.endswith("!")
                rows = np.flatnonzero(error > (0 if is_exact else TOLERANCE))
                kind = f"{suite}, {'exact' if is_exact else 'close'}"
                totals.update({f"{kind}: values": len(frame), f"{kind}: differing": len(rows)})
                if len(rows):
                    worst = error.argmax()
                    print(
                        f"  {suite} {name}: {len(rows)} rows from {rows[0]}; "
                        f"row {worst} has {own[name][worst]} for {original[worst]}"
                    )
    for label, count in sorted(totals.items()):
        print(f"{label} {count}")


if __name__ == "__main__":
    main()
