"""The keywords that the functions share. Each is the program's flag of that name."""

import datetime
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]
Time: TypeAlias = str | datetime.date
Params: TypeAlias = Mapping[str, float]
Values: TypeAlias = str | Iterable[float]


class ReadOptions(TypedDict, total=False):
    pairs: str | Sequence[str]
    timeframe: str
    start: Time  # --from
    end: Time  # --to
    timezone: str
    date_order: Literal["dmy", "mdy", "ymd"]
    decimal: Literal["point", "comma"]
    duplicates: Literal["first", "last"]
    skip_bad_rows: bool
    layout: str
    times: Literal["opens", "closes"]
    widen_range: bool
    adjusted: bool
    session: str
    store: Path
    source: str


class Options(ReadOptions, total=False):
    fill_gaps: bool
    seed: int
    cash: float
    stake: float
    max_open: int
    fee: float
    maker_fee: float
    taker_fee: float
    slippage: float
    stop_slippage: float
    spread: float
    estimate_spread: bool
    liquidity: float
    long_holding_cost: float
    short_holding_cost: float
    long_only: bool
    leverage: float
    maintenance_margin: float
    currency: str
    costs: Path
    tick: float
    lot: float
    min_order: float
    pair_file: Path
    pair_order: Literal["listed", "volume", "shuffle", "round_robin"]
    top: int
    min_age: str
    volume_window: str
    refresh: str
    watch: Path | Sequence[Path]
    columns: Path | Sequence[Path]
    detail: Path | Sequence[Path]
    bid: Path | Sequence[Path]
    ask: Path | Sequence[Path]
    mid_only: bool
    backend: Literal["auto", "scalar", "simd", "cuda"]
    simd: str
    threads: int


class BacktestOptions(Options, total=False):
    trades: Path
    traces: Path
    report: Path


class SweepOptions(Options, total=False):
    objective: str
    out: Path


class MonteCarloOptions(Options, total=False):
    model: Literal["bootstrap", "gbm"]
    paths: int
    block: float
    ruin: float
    out: Path
    report: Path


class SearchOptions(Options, total=False):
    trials: int
    objective: str
    search: str | Sequence[str]
    constraint: str | Sequence[str]
    min_trades: int
    folds: int
    population: int
    patience: int
    narrow: bool
    widen: bool
    holdout: float | Time
    resume: bool
    seed_from: Path
    out: Path
    report: Path
