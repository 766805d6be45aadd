"""Strategies that only trace, and between them use all of Python that the tracer takes.

tests/python/test_python_language.py also runs them as plain Python, on floats.
"""

import collections
import dataclasses
import enum
import functools
import heapq
import math
import statistics

import lockstep as ls
from lockstep import ta


def grade(value):
    if value < 250:
        return -1
    if value < 500:
        value += 1
    elif 500 <= value < 750 != value:
        return value / 2
    return value


def above(values, level):
    for value in values:
        if value > level:
            yield value


class Base(ls.Strategy):
    rounds = ls.Int(3, 0, 6)

    def score(self, candle):
        return candle.high - candle.low

    def on_candle(self, candle, position, orders):
        for method in self.methods:
            for name, value in getattr(self, method)(candle).items():
                orders.trace(f"{method}.{name}", value)


class Control(Base):
    doubles = ls.Bool(False)
    field = ls.Choice("high", ["low", "high", "open"])
    step = ls.Choice(2, [1, 2, 5])
    methods = ("conditions", "loops", "functions", "collections", "arithmetic", "errors", "params")

    def score(self, candle):
        return super().score(candle) * super().rounds

    def conditions(self, candle):
        up, busy = candle.close > candle.open, candle.volume > 500
        label = "up" if up else "busy" if busy else None
        calls = [0]

        def counted():
            calls[0] += 1
            return candle.volume > 200

        match label:
            case "up" | "down" if counted():
                matched = 1
            case None:
                matched = 2
            case _:
                matched = 3
        return {
            "elif": grade(candle.volume),
            "or": (up and candle.high) or (not busy and candle.low) or -1,
            "chain": 200 < candle.volume <= 800 > candle.close * 8,
            "is": (label is None) + 2 * (up is True) + 4 * (label in ("busy", "idle")),
            "bits": (up & busy) + 2 * (up | busy) + 4 * (up ^ busy),
            "match": matched + 10 * calls[0],
            "earlier": candle.close[1] - candle.high[5] + candle[2].low,
            "average": ta.sma(candle.close, 4) if up else 0,
        }

    def loops(self, candle):
        total = 0
        for back in range(1, 6):
            if candle.volume[back] < 200:
                continue
            if candle.volume[back] > 900:
                break
            for weight in (1, 2):
                if candle.close[back] > candle.close:
                    break
                total += weight * back
        else:
            total = -total
        left = 3
        while left:
            left -= 1
            total += left
        return {"total": total, "last": back}

    def functions(self, candle):
        count = 0

        def bump(by=1, *, twice=False):
            nonlocal count
            count += by * (2 if twice else 1)
            return candle.volume > 300 * by

        if bump() and bump(2, twice=True):
            print(bump(100))
        first = count
        stops_early = any(bump(by) for by in (3, 2, 1)) + 2 * all(bump(by) for by in (1, 2, 3))
        seen = -1
        any((seen := back) and candle.volume[back] > 600 for back in range(1, 5))
        slots = {True: 0, False: 0}
        slots[bump()] += 1
        return {
            "count": first + 1000 * count + stops_early / 4,
            "walrus": seen,
            "slots": slots[True] + 2 * slots[False],
            "super": self.score(candle),
            "next": next((n for n in range(4) if candle.volume[n] > 700), -1),
            "partial": functools.partial(max, candle.open)(candle.close),
            "reduce": functools.reduce(lambda a, b: a if a > b else b - 1, [candle.volume, 500]),
        }

    def collections(self, candle):
        volumes = [candle.volume[back] for back in range(3)]
        large = [one for one in volumes if one > 500]
        alias = picked = [1]
        table = shared = {"always": 1}
        heap = [400]
        if candle.close > candle.open:
            picked += [candle.volume]
            table["up"] = 10
            heapq.heappush(heap, candle.volume)
        elif candle.volume > 500:
            picked[0] = 5
            table |= {"busy": 100}
        counts = collections.defaultdict(int)
        counts["up" if candle.close > candle.open else "down"] += 1
        counts["up"] += 2
        first, *rest = volumes
        return {
            "large": len(large) + sum(large) + (large[-1] if large else -1),
            "equal": large == [],
            "alias": sum(alias) + len(alias),
            "dict": len(shared) + sum(shared.values()) + sum(len(key) for key in shared),
            "get": table.get("up", -1) + ("busy" in table) + {"up": 7, **table}["up"],
            "pop": table.pop("up", -5) + table.setdefault("busy", 3) + len(table),
            "counts": counts["up"] + 10 * len(counts),
            "heap": heap[0] + len(heap),
            "sorted": sorted(volumes)[1] + max(volumes, key=lambda one: -one),
            "filter": sum(filter(lambda one: one > 500, volumes)),
            "map": sum(map(grade, volumes)),
            "generator": sum(above(volumes, 300)),
            "zip": sum(at * a - b for at, (a, b) in enumerate(zip(large, rest, strict=False))),
            "index": [10, 20, 30][int(first // 400)],
        }

    def arithmetic(self, candle):
        price, change = candle.close, candle.close - candle.open
        tenths = candle.volume // 50 / 10
        return {
            "min": min(price, candle.open, 100) + max([change, 0]),
            "round": round(change * 10) + round(candle.volume, -1),
            "digits": round(price, 3),
            "floor": tenths // 0.1 + 100 * (change // -0.3),
            "rest": tenths % 0.1 + change % 2 + divmod(price, 7)[1] + 5 % price,
            "whole": int(change * 9) + 10 * math.floor(change) + 100 * math.ceil(change),
            "math": math.sqrt(price) + math.log(price, 3) + math.exp(change) + math.tanh(change),
            "power": price**1.5 + 2**change + change**2 + abs(change) + math.log10(price),
            "nan": math.isnan(candle.close[3]) + 2 * (candle.close[3] != candle.close[3]),
            "mean": statistics.fmean([price, candle.open]),
        }

    def errors(self, candle):
        steps = []
        try:
            try:
                steps.append({"a": 1}["b"])
            finally:
                steps.append(1)
        except KeyError:
            steps.append(candle.close)
        else:
            steps.append(1000)
        return {"steps": sum(steps)}

    def params(self, candle):
        total = sum(candle.volume[back + 1] for back in range(self.rounds))
        if self.doubles:
            total *= 2
        return {
            "total": total,
            "field": getattr(candle, self.field) + (self.field == "low"),
            "step": candle.close[self.step] + {1: 10, 2: 20, 5: 50}[self.step],
            "lag": candle.close[self.rounds],
        }


class Phase(enum.Enum):
    FLAT = 1
    RISING = 2


class Streak:
    length = 0

    def __call__(self, holds):
        self.length = self.length + 1 if holds else 0
        return self.length


@dataclasses.dataclass
class Peak:
    _price: float = 0

    @property
    def price(self):
        return self._price

    @price.setter
    def price(self, value):
        if value > self._price:
            self._price = value


def counter():
    count = 0

    def add(amount):
        nonlocal count
        count += amount
        return count

    return add


class State(Base):
    methods = ("kept",)
    candles = 0
    is_armed = False
    anchor = None
    mode = "wait"
    last_two = (0, 0)

    def __init__(self):
        self.phase = Phase.FLAT
        self.streak = Streak()
        self.peak = Peak()
        self.tally = {"up": 0, "down": 0}
        self.add = counter()
        self.start = self.rounds * 2

    def kept(self, candle):
        up = candle.close > candle.open
        self.candles += 1
        self.start += 1
        if candle.volume > 800:
            self.is_armed = not self.is_armed
        if self.anchor is None:
            if up:
                self.anchor = candle.close
        elif candle.close < self.anchor:
            self.anchor = None
        if self.mode == "wait" and up:
            self.mode = "armed"
        elif self.mode == "armed":
            self.mode = "fire" if candle.volume > 500 else "wait"
        elif self.mode == "fire":
            self.mode = "wait"
        if not hasattr(self, "first"):
            self.first = candle.close
        was, self.phase = self.phase, Phase.RISING if up else Phase.FLAT
        self.last_two = (candle.close, self.last_two[0])
        self.tally["up" if up else "down"] += 1
        self.peak.price = candle.high
        return {
            "numbers": self.candles + 1000 * self.start,
            "flag": self.is_armed,
            "none": -1 if self.anchor is None else self.anchor,
            "text": ["wait", "armed", "fire"].index(self.mode),
            "lazy": self.first,
            "enum": was.value,
            "tuple": self.last_two[1],
            "dict": self.tally["up"] - self.tally["down"],
            "object": self.streak(up),
            "setter": self.peak.price,
            "closure": self.add(up),
        }
