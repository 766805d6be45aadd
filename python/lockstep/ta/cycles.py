"""Ehlers' indicators of the dominant cycle."""

from typing import NamedTuple

from lockstep._tracing.indicators import Condition, indicator, lines
from lockstep._tracing.values import Number, Value


class MamaLines(NamedTuple):
    mama: Value
    fama: Value


class CycleLines(NamedTuple):
    period: Value
    in_phase: Value
    quadrature: Value


class PhaseLines(NamedTuple):
    phase: Value
    sine: Value
    lead_sine: Value
    trendline: Value
    trending: Condition


def mama(series: Number, fast: Number = 0.5, slow: Number = 0.05) -> MamaLines:
    """The MESA adaptive moving average, and the average that follows it. TA-Lib: MAMA."""
    return lines(MamaLines, indicator("cycles/mama.Mama", [series], [fast, slow]))


def hilbert_cycle(series: Number) -> CycleLines:
    """The length of the dominant cycle, and its phasor. TA-Lib: HT_DCPERIOD, HT_PHASOR."""
    return lines(CycleLines, indicator("cycles/hilbert.HilbertCycle", [series]))


def hilbert_phase(series: Number) -> PhaseLines:
    """Where in the dominant cycle the series is, and whether a trend has the upper hand.

    TA-Lib: HT_DCPHASE, HT_SINE, HT_TRENDLINE, HT_TRENDMODE.
    """
    return lines(PhaseLines, indicator("cycles/hilbert.HilbertPhase", [series]))
