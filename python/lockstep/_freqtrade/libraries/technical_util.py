"""Stands for `technical.util`."""

from typing import Any

from lockstep._freqtrade.environment import frame_of
from lockstep._freqtrade.frames import cells
from lockstep._freqtrade.frames.frame import DataFrame
from lockstep._freqtrade.merging import length_of, merged
from lockstep._tracing import candles, graph
from lockstep._tracing.refusal import Refusal
from lockstep._tracing.text import concatenate, formatted


def compute_interval(dataframe: DataFrame) -> int:
    return length_of(dataframe) // candles.MINUTE


def resample_to_interval(dataframe: DataFrame, interval: Any) -> DataFrame:
    length = (
        candles.millis_of(interval)
        if isinstance(interval, str)
        else int(float(interval)) * candles.MINUTE
    )
    if length <= 0 or length % length_of(dataframe):
        raise Refusal(f"{interval} is not a whole number of the dataframe's candles")
    clock = dataframe.rows.clock
    prices = [
        graph.pinned(cells.number(dataframe._cell(name)).node, clock) for name in candles.FIELDS[1:]
    ]
    return frame_of(candles.resampled((candles.time_on(clock), *prices), length, as_pandas=True))


def resampled_merge(original: DataFrame, resampled: DataFrame, fill_na: bool = True) -> Any:
    prefix = f"resample_{compute_interval(resampled)}_"
    result = merged(
        original, resampled, lambda name: concatenate(prefix, formatted(name)), ffill=fill_na
    )
    return result.ffill() if fill_na else result
