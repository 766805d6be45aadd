"""Writes expected.txt from the real libraries. See originals.py for what it needs.

Usage: make_fixtures.py PROGRAM

The program is asked only for the names of the columns.
"""

import sys

from markets import market_for
from originals import original_columns
from traces import EXPECTED, SUITES, digest, traced_columns


def main():
    lines = []
    for suite in SUITES:
        frame = market_for(suite)
        names = traced_columns(sys.argv[1], suite, frame)
        for name, column in original_columns(suite, frame, names).items():
            checksum, numbers = digest(name, column)
            lines.append(",".join([suite, name, str(checksum), *(f"{x:.11g}" for x in numbers)]))
    EXPECTED.write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()
