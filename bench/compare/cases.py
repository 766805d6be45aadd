"""The races: their workloads, rivals and targets."""

from pathlib import Path

from .agreement import Tolerance
from .race import Race, Rival
from .workload import Workload

EMA_GRID = {"fast": range(5, 69), "slow": range(70, 134)}
EMA_EXITS = {"stop": 0.02, "target": 0.04}

BARE_METRICS = (
    "Computes the trade count and final equity, but no drawdown, Sharpe, Sortino, win rate, profit"
    " factor, fee total or other metric."
)
ONE_SET_A_CALL = f"One set at a time, sharing nothing between sets. {BARE_METRICS}"


def ema_cross(file: Path) -> Race:
    vectorbt_tolerance = Tolerance(trades=0.01, equity=0.1)
    rivals = (
        Rival("numba", "numba_ema_cross.prepare", ONE_SET_A_CALL, lead=2),
        Rival(
            "numba, fused",
            "numba_ema_cross.prepare_fused",
            "The same loop with each average rearranged into one fused multiply-add. Its last bits"
            " differ from Lockstep's, which can flip a trade where prices stay flat.",
            lead=2,
        ),
        Rival(
            "vectorbt",
            "vectorbt_ema_cross.prepare",
            f"Sets share their averages. {BARE_METRICS} Equity differs because it charges no"
            " slippage on stops, tests no level on the entry's candle, puts a level before an exit"
            " signal, and leaves the last position open.",
            lead=80,
            tolerance=vectorbt_tolerance,
            sample=(8, 4),
        ),
        Rival(
            "vectorbt, Rust",
            "vectorbt_ema_cross.prepare_rust",
            "The same on its Rust engine.",
            lead=80,
            tolerance=vectorbt_tolerance,
            sample=(8, 4),
        ),
        Rival(
            "freqtrade",
            "freqtrade_ema_cross.prepare",
            "Timed for indicators, signals and the list of trades, but no metric. It has no"
            " slippage, so its fills are charged ours afterwards. It differs where a candle opens"
            " beyond a level, and ends at the last open.",
            lead=25_000,
            tolerance=Tolerance(trades=0.01, equity=0.02),
            sample=(1, 1),
        ),
    )
    workload = Workload("ema_cross", (file,), EMA_GRID, EMA_EXITS)
    return Race(workload, rivals, two_thread_gain=1.8, memory_mib=64)


def channel_trend(file: Path) -> Race:
    grid = {"entry": range(50, 331, 40), "exit": range(20, 161, 20), "trend": range(100, 411, 10)}
    tolerance = Tolerance(sets=0.01)
    rival = Rival(
        "numba",
        "numba_channel_trend.prepare",
        f"{ONE_SET_A_CALL} It keeps the highs only while flat and the lows only while holding."
        f" Running sums round differently, so {tolerance.sets:.0%} of the sets may differ.",
        tolerance=tolerance,
    )
    return Race(Workload("channel_trend", (file,), grid, {"calm": 0.02, "stop": 0.03}), (rival,))


def portfolio(files: tuple[Path, ...]) -> Race:
    workload = Workload("ema_cross", files, EMA_GRID, EMA_EXITS, max_open=5)
    return Race(workload, (Rival("numba", "numba_portfolio.prepare", ONE_SET_A_CALL),))
