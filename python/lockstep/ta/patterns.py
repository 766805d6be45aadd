"""Candle patterns."""

from typing import Literal, get_args

from lockstep._tracing.indicators import indicator
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.values import Number, Value
from lockstep.strategy import Candle

Pattern = Literal[
    "abandoned_baby",
    "advance_block",
    "belt_hold",
    "breakaway",
    "closing_marubozu",
    "concealing_baby_swallow",
    "counterattack",
    "dark_cloud_cover",
    "doji",
    "doji_star",
    "dragonfly_doji",
    "engulfing",
    "evening_doji_star",
    "evening_star",
    "gap_side_by_side_white",
    "gap_three_methods",
    "gravestone_doji",
    "hammer",
    "hanging_man",
    "harami",
    "harami_cross",
    "high_wave",
    "hikkake",
    "homing_pigeon",
    "identical_three_crows",
    "in_neck",
    "inverted_hammer",
    "kicking",
    "kicking_by_length",
    "ladder_bottom",
    "long_legged_doji",
    "long_line",
    "marubozu",
    "mat_hold",
    "matching_low",
    "modified_hikkake",
    "morning_doji_star",
    "morning_star",
    "on_neck",
    "piercing",
    "rickshaw_man",
    "rise_fall_three_methods",
    "separating_lines",
    "shooting_star",
    "short_line",
    "spinning_top",
    "stalled",
    "stick_sandwich",
    "takuri",
    "tasuki_gap",
    "three_black_crows",
    "three_inside",
    "three_line_strike",
    "three_outside",
    "three_stars_in_south",
    "three_white_soldiers",
    "thrusting",
    "tristar",
    "two_crows",
    "unique_three_river",
    "upside_gap_two_crows",
]


def candle_pattern(candle: Candle, name: Pattern, penetration: Number | None = None) -> Value:
    """100 on the last candle of a bullish pattern, -100 for a bearish one, and otherwise 0.

    The stars, the abandoned baby, the dark cloud cover and the mat hold take a `penetration`, a
    share of their first body. TA-Lib: CDLHAMMER and the other 60.
    """
    if name not in get_args(Pattern):
        raise Refusal(f"{name!r} is not a candle pattern; they are named like 'morning_star'")
    return indicator(
        "patterns/candle_pattern.CandlePattern",
        [candle.open, candle.high, candle.low, candle.close],
        [] if penetration is None else [penetration],
        template_options=["patterns::" + name.title().replace("_", "")],
    )
