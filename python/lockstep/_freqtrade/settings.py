"""A freqtrade strategy's settings. The stop, the trailing stop and the ROI
table become parameters.
"""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

from lockstep._freqtrade.libraries.freqtrade import IStrategy
from lockstep._tracing import candles
from lockstep._tracing.parameters import Declaration
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import describe

_OLD_NAMES = {
    "use_sell_signal": "use_exit_signal",
    "sell_profit_only": "exit_profit_only",
    "sell_profit_offset": "exit_profit_offset",
    "ignore_roi_if_buy_signal": "ignore_roi_if_entry_signal",
}
OVERRIDABLE = (
    *(
        name
        for name in vars(IStrategy)
        if not name.startswith("_") and not hasattr(getattr(IStrategy, name), "__get__")
    ),
    "timeframe",
    "stoploss",
    "unfilledtimeout",
)
LEAST_ROI_STEPS = 4
LONGEST_HOLD = 10_000_000


def apply_overrides(strategy: Any, from_file: dict[str, Any], given: dict[str, Any]) -> None:
    """The parameter file overrides the class, and what follows the strategy's
    name overrides both.
    """
    own = vars(strategy)
    own.update({new: own[old] for old, new in _OLD_NAMES.items() if old in own})
    if "timeframe" not in own and "ticker_interval" in own:
        own["timeframe"] = own["ticker_interval"]
    if "roi" in from_file:
        own["minimal_roi"] = from_file["roi"]
    own.update(from_file.get("stoploss", {}) | from_file.get("trailing", {}))
    own.update(from_file.get("max_open_trades", {}))
    own.update({name: value for name, value in given.items() if name in OVERRIDABLE})


def number_setting(name: str, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise Refusal(f"{name} must be a number, and is {describe(value)}")
    return number


def _on_request(
    group: str,
    default: Any,
    low: float,
    high: float,
    search: tuple[float, float, int],
    *,
    whole: bool = False,
) -> Declaration:
    return Declaration(
        default,
        min(low, default),
        max(high, default, search[1]),
        whole,
        group=group,
        is_searched=False,
        search=search,
    )


def stop_parameters(own: dict[str, Any]) -> dict[str, Declaration]:
    """The ranges that are searched are those of freqtrade's hyperopt."""

    def switch(name: str, least: int) -> Declaration:
        return Declaration(
            bool(own[name]),
            choices=(False, True),
            group="trailing",
            is_searched=False,
            search=(least, 1, -1),
        )

    def size(name: str) -> float:
        return abs(number_setting(name, own[name] or 0))

    makers: dict[str, Callable[[], Declaration]] = {
        "stoploss": lambda: _on_request("stoploss", -size("stoploss"), -1, 0, (-0.35, -0.02, 3)),
        "trailing_stop": lambda: switch("trailing_stop", 1),
        "trailing_stop_positive": lambda: _on_request(
            "trailing", size("trailing_stop_positive"), 0, 1, (0.01, 0.35, 3)
        ),
        "trailing_stop_positive_offset": lambda: _on_request(
            "trailing",
            number_setting("the trailing offset", own["trailing_stop_positive_offset"] or 0),
            0,
            1,
            (0.011, 0.45, 3),
        ),
        "trailing_only_offset_is_reached": lambda: switch("trailing_only_offset_is_reached", 0),
    }
    return {name: make() for name, make in makers.items() if name in own}


def roi_steps(table: Any) -> list[tuple[int, Any]]:
    if not isinstance(table, dict):
        raise Refusal('minimal_roi must be a dict, such as {"0": 0.04, "30": 0.02}')
    return sorted({int(minutes): profit for minutes, profit in table.items()}.items())


def roi_parameters(steps: list[tuple[int, Any]], timeframe: int) -> dict[str, Declaration]:
    """A short table is padded with its last step, so that a search has four steps to move."""
    minutes = timeframe / candles.MINUTE
    longer, larger = minutes / 5, math.log1p(minutes) / math.log1p(5)
    # freqtrade searches the differences between the steps. These are the ranges of their sums.
    searched = [
        ((0, 0), (0.03, 0.31)),
        ((10, 40), (0.02, 0.11)),
        ((20, 100), (0.01, 0.04)),
        ((30, 220), (0, 0)),
    ]
    steps = steps or [(LONGEST_HOLD, 100.0)]
    padded = [*steps, *[steps[-1]] * (LEAST_ROI_STEPS - len(steps))]
    declared = {}
    for index, (after, profit) in enumerate(padded):
        times, profits = searched[min(index, LEAST_ROI_STEPS - 1)]
        if index >= LEAST_ROI_STEPS:
            times = (times[1], times[1])
        declared[f"roi_minutes_{index}"] = _on_request(
            "roi",
            min(after, LONGEST_HOLD),
            0,
            LONGEST_HOLD,
            (int(times[0] * longer), int(times[1] * longer), -1),
            whole=True,
        )
        declared[f"roi_{index}"] = _on_request(
            "roi",
            number_setting("a profit in minimal_roi", profit),
            -1,
            100,
            (round(profits[0] * larger, 3), round(profits[1] * larger, 3), 3),
        )
    return declared


def fixed(declared: Declaration) -> Declaration:
    """The same parameter, with no other value than its default."""
    if declared.choices is not None:
        return dataclasses.replace(
            declared, choices=(declared.default,), is_searched=False, search=None
        )
    return dataclasses.replace(
        declared, low=declared.default, high=declared.default, is_searched=False, search=None
    )
