"""The races: their workloads, rivals and targets."""

from dataclasses import replace
from pathlib import Path

from .agreement import Tolerance
from .race import Race, Rival
from .workload import Workload

EMA_GRID = {"fast": range(5, 69), "slow": range(70, 134)}
EMA_EXITS = {"stop": 0.02, "target": 0.04}

STRATEGIES = Path(__file__).with_name("strategies")
TYPICAL = {"Python": str(STRATEGIES / "typical.py"), "C++": str(STRATEGIES / "typical.hpp")}
TYPICAL_GRID = {
    "buy_rsi": range(26, 41, 2),
    "buy_mfi": range(15, 51, 5),
    "buy_adx": range(14, 36, 3),
    "sell_rsi": range(54, 76, 3),
}
TYPICAL_EXITS = {"stop": 0.05, "target": 0.04}

BARE_METRICS = (
    "Computes the trade count and final equity, but no drawdown, Sharpe, Sortino, win rate, profit"
    " factor, fee total or other metric."
)
ONE_SET_A_CALL = f"One set at a time, sharing nothing between sets. {BARE_METRICS}"


def one_ema_cross(file: Path) -> Workload:
    return Workload("ema_cross", (file,), {}, {"fast": 20, "slow": 100, **EMA_EXITS})


def ema_cross(file: Path) -> Race:
    vectorbt_tolerance = Tolerance(trades=0.01, equity=0.1)
    rivals = (
        Rival("numba", "numba_ema_cross.prepare", ONE_SET_A_CALL, lead=2.5),
        Rival(
            "numba, fused",
            "numba_ema_cross.prepare_fused",
            "The same loop with each average rearranged into one fused multiply-add. Its last bits"
            " differ from Lockstep's, which can flip a trade where prices stay flat.",
            best_lead=2,
        ),
        Rival(
            "vectorbt",
            "vectorbt_ema_cross.prepare",
            f"Sets share their averages. {BARE_METRICS} Equity differs because it charges no"
            " slippage on stops, tests no level on the entry's candle, puts a level before an exit"
            " signal, and leaves the last position open.",
            best_lead=80,
            tolerance=vectorbt_tolerance,
            sample=(8, 4),
        ),
        Rival(
            "vectorbt, Rust",
            "vectorbt_ema_cross.prepare_rust",
            "The same on its Rust engine.",
            best_lead=80,
            tolerance=vectorbt_tolerance,
            sample=(8, 4),
        ),
        Rival(
            "freqtrade",
            "freqtrade_ema_cross.prepare",
            "Timed for indicators, signals and the list of trades, but no metric. It has no"
            " slippage, so its fills are charged ours afterwards. It differs where a candle opens"
            " beyond a level, and ends at the last open.",
            best_lead=25_000,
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
        lead=2,
        tolerance=tolerance,
    )
    return Race(Workload("channel_trend", (file,), grid, {"calm": 0.02, "stop": 0.03}), (rival,))


def portfolio(files: tuple[Path, ...]) -> Race:
    workload = Workload("ema_cross", files, EMA_GRID, EMA_EXITS, max_open=5)
    return Race(workload, (Rival("numba", "numba_portfolio.prepare", ONE_SET_A_CALL, lead=2),))


def typical(files: tuple[Path, ...], lead: float = 4) -> Race:
    rivals = (
        Rival(
            "numba",
            "numba_typical.prepare",
            "TA-Lib computes the indicators once, and NumPy the conditions that no parameter"
            f" touches. Both are timed. Then a loop over the candles runs each set. {BARE_METRICS}",
            lead=lead,
        ),
        Rival(
            "numba, by trade",
            "numba_typical.prepare_by_trade",
            "The same, but each set visits only the dips and the candles that it holds. It has no"
            " target: it looks ahead from each entry to its exit, and so does not step through time"
            " as a drawdown or a Sharpe ratio needs.",
        ),
    )
    workload = Workload("typical", files, TYPICAL_GRID, TYPICAL_EXITS, max_open=4)
    return Race(workload, rivals, memory_mib=128, languages=TYPICAL)


def shuffled(files: tuple[Path, ...]) -> Race:
    """The typical job as a random search, which is how scattered sets come about."""
    race = typical(files, lead=3)
    # Every whole number of each range can be drawn. On the grid's steps, a third would be repeats.
    ranges = {name: range(values[0], values[-1] + 1) for name, values in TYPICAL_GRID.items()}
    trials = len(race.workload.sets())
    return replace(race, workload=replace(race.workload, grid=ranges, trials=trials))
