"""Writes patterns.txt: random candles in which TA-Lib finds each result of each pattern."""

import numpy as np
import talib
from markets import ORDINARY, PATTERNS

ROUNDS, TRIES, LENGTH = 20, 100_000, 6


def random_blocks(draw):
    """Each block is the ordinary candles, and then some with extreme bodies, shadows and gaps."""
    size = (TRIES, LENGTH)
    body = draw.choice([0, 1, 2, 4, 7, 10, 14, 20, 30], size) * draw.choice([-1, 1], size)
    gap = draw.choice([0, 0, 0, 1, 2, 4, 7, 12, 20], size) * draw.choice([-1, 1], size)
    upper, lower = draw.choice([0, 0, 0, 0, 1, 3, 6, 12, 24], (2, *size))
    close = np.cumsum(gap + body, axis=1)
    start = close - body
    prices = [start, np.maximum(start, close) + upper, np.minimum(start, close) - lower, close]
    before = np.broadcast_to(ORDINARY, (TRIES, len(ORDINARY), 4))
    return np.concatenate([before, np.stack(prices, axis=2)], axis=1)


def main():
    draw = np.random.default_rng(1)
    names = talib.get_function_groups()["Pattern Recognition"]
    found = {}
    for _ in range(ROUNDS):
        blocks = random_blocks(draw)
        prices = np.ascontiguousarray((blocks.reshape(-1, 4).T + 6000) / 10_000)
        for name in names:
            results = getattr(talib, name)(*prices).reshape(TRIES, -1)[:, len(ORDINARY) :]
            for result in np.unique(results[results != 0]):
                block = blocks[np.argmax((results == result).any(axis=1))]
                found[name, result] = " ".join(map(str, block[len(ORDINARY) :].ravel()))
    assert {name for name, _ in found} == set(names)
    PATTERNS.write_text("".join(f"{line}\n" for line in dict.fromkeys(found.values())))


if __name__ == "__main__":
    main()
