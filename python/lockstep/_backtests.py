"""Backtests, sweeps and Monte Carlo."""

import contextlib
import dataclasses
import io
import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
import pandas as pd

from lockstep import _keywords, _native
from lockstep._calls import (
    InputError,
    assignments,
    axes_of,
    call_without_data,
    run,
    strategy_options,
)
from lockstep._cluster import cluster_for, freeing
from lockstep._files import frame_of_csv
from lockstep._frames import Data, is_by_pair, sources_of, times_of
from lockstep._options import Params, Path, StrategyLike, Values
from lockstep._replay import Lazy, curves_of, fan_of
from lockstep._results import Backtest, MonteCarlo, Sweep, metrics_frame, parsed
from lockstep._signatures import lists_keywords
from lockstep._sources import call_with

if TYPE_CHECKING:
    from distributed import Client


@lists_keywords("backtest")
def backtest(
    strategy: StrategyLike,
    data: Data = None,
    params: Params | Path | None = None,
    **options: Unpack[_keywords.Backtest],
) -> Backtest:
    """Runs a bundled strategy, or your own, over the candles.

    `data` is a frame, a dict of frames by pair, or paths; with None, the store's candles of `pairs`
    are used. `params` is a dict such as {"fast": 12}, or the path of a parameter file.
    """
    keywords = {**strategy_options(strategy, params), **options}
    return _backtest(call_with("backtest", data, keywords), [])


def _backtest(call: _native.Call, signals: list[bytes]) -> Backtest:
    texts, trades_csv, times, equity, replay = run(call, lambda: _native.backtest(call, signals))
    words = ["pair", "side", "exit_reason", "entry_tag", "exit_tag"]
    trades = frame_of_csv(io.StringIO(trades_csv), words)
    for name in trades.columns.difference(words):
        is_time = name.endswith("_time")
        column = trades[name]
        trades[name] = (
            pd.to_datetime(column, utc=True).dt.as_unit("ms") if is_time else column.astype(float)
        )
    opens = times_of(np.frombuffer(times, np.int64))
    curve = pd.Series(np.frombuffer(equity), opens, name="equity", copy=True)
    found, summary = parsed(texts)
    curves = Lazy(lambda: curves_of(replay, found["pairs"], times, equity))
    return Backtest(found, summary, trades, curve, curves)


def _signal_bytes(name: str, signal: Any, frame: pd.DataFrame) -> bytes:
    if signal is None:
        return np.zeros(len(frame)).tobytes()
    if isinstance(signal, pd.Series) and not signal.index.equals(frame.index):
        raise InputError(f"`{name}` has another index than the candles; align it, or give an array")
    values = np.asarray(signal)
    if values.shape != (len(frame),):
        raise InputError(f"`{name}` has shape {values.shape}, and there are {len(frame)} candles")
    if pd.isna(values).any() or not np.isin(values, (0, 1)).all():
        raise InputError(f"`{name}` must hold only True and False; after shift(), use fill_value")
    return values.astype(np.float64).tobytes()


@lists_keywords("backtest_signals", without=("columns",))
def backtest_signals(
    data: Data,
    entries: Any = None,
    exits: Any = None,
    *,
    short_entries: Any = None,
    short_exits: Any = None,
    stop: float = 0,
    target: float = 0,
    **options: Unpack[_keywords.BacktestSignals],
) -> Backtest:
    """Trades ready-made signals: True at a candle acts at the next open.

    Nothing checks that they were made without the future, and the result says so. For frames by
    pair, each signal is a mapping or a DataFrame by pair too.
    """
    files, frames = sources_of(data)
    if files or not frames:
        raise InputError("signals go by row, so give the frame that they were made from")
    if entries is None and short_entries is None:
        raise InputError("give `entries` or `short_entries`")
    if clash := {"strategy", "params", "columns"} & set(options):
        raise InputError(f"the signals are the strategy; leave out `{clash.pop()}`")
    named = {
        "entries": entries,
        "exits": exits,
        "short_entries": short_entries,
        "short_exits": short_exits,
    }
    signals = []
    for pair, frame in frames.items():
        for name, signal in named.items():
            is_split = is_by_pair(data) and signal is not None
            if is_split and (not isinstance(signal, Mapping | pd.DataFrame) or pair not in signal):
                raise InputError(f"`{name}` has nothing for {pair}; give it by pair, as `data` is")
            signals.append(_signal_bytes(name, signal[pair] if is_split else signal, frame))
    keywords = {"set": assignments({"stop": stop, "target": target}), **options}
    return _backtest(call_with("backtest_signals", frames, keywords), signals)


def _sweep_of(texts: tuple[str, str], sets: bytes, metrics: bytes, named_values: str) -> Sweep:
    found, summary = parsed(texts)
    example = found["params"]
    values = np.frombuffer(sets).reshape(found["sets"], len(example))
    params = pd.DataFrame(values, columns=list(example))
    named = json.loads(named_values)
    for name, value in example.items():
        if name in named:
            params[name] = pd.Series(named[name].values()).array.take(params[name].to_numpy(int))
        else:
            params[name] = params[name].astype(type(value))
    return Sweep(found, summary, pd.concat([params, metrics_frame(metrics)], axis=1))


@lists_keywords("sweep")
def sweep(
    strategy: StrategyLike,
    data: Data,
    grid: Mapping[str, Values | None],
    params: Params | Path | None = None,
    *,
    client: "Client | None" = None,
    **options: Unpack[_keywords.Sweep],
) -> Sweep:
    """Backtests every combination of the grid's values, such as {"fast": range(5, 50)}.

    For a switch or a choice, None stands for all of its values.
    """
    cluster, own_options = cluster_for(client, options)
    with freeing(cluster):
        keywords = {**strategy_options(strategy, params), "grid": axes_of(grid)}
        call = call_with("sweep", data, keywords | own_options)
        return _sweep_of(*run(call, lambda: _native.sweep(call, cluster)))


class Backtester:
    """Keeps the candles loaded from batch to batch. With a client, its workers keep them too."""

    @lists_keywords("evaluate")
    def __init__(
        self,
        strategy: StrategyLike,
        data: Data = None,
        params: Params | Path | None = None,
        *,
        client: "Client | None" = None,
        **options: Unpack[_keywords.Evaluate],
    ) -> None:
        """Loads the candles. The arguments are those of evaluate()."""
        self._cluster, own_options = cluster_for(client, options)
        keywords = strategy_options(strategy, params) | own_options
        call = call_with("evaluate", data, keywords)
        self._engine = run(call, lambda: _native.open_backtester(call))

    @property
    def params(self) -> dict[str, Any]:
        """The values that a set has for the parameters that it does not name."""
        return dict(json.loads(self._engine.params()))

    def evaluate(
        self,
        sets: pd.DataFrame | Mapping[str, Any] | Iterable[Params],
        objective: str = "total_return",
    ) -> Sweep:
        """Backtests each set: the rows of a frame or of columns, or a list of dicts."""
        if not isinstance(sets, pd.DataFrame | Mapping):
            base = self.params
            sets = pd.DataFrame([base | dict(one) for one in sets])
        try:
            table = sets if isinstance(sets, pd.DataFrame) else pd.DataFrame(dict(sets))
        except (TypeError, ValueError) as error:
            raise InputError(f"`sets` must be a table: {error}") from None
        if len(table) == 0:
            raise InputError("`sets` is empty; give at least one parameter set")
        names = [str(name) for name in table.columns]
        if len(set(names)) < len(names):
            raise InputError(f"`sets` names a parameter twice: {names}")
        values = np.empty(table.shape)
        for place, name in enumerate(names):
            values[:, place] = self._numbers(name, table.iloc[:, place])
        call = call_without_data({"objective": objective})
        arguments = (call, names, len(table), values.tobytes(), self._cluster)
        result = _sweep_of(*run(call, lambda: self._engine.evaluate(*arguments)))
        return dataclasses.replace(result, table=result.table.set_axis(table.index))

    def _numbers(self, name: str, values: "pd.Series[Any]") -> Any:
        """Returns the numbers by which the engine knows a parameter's values."""
        if not self._engine.has_named_values(name):
            with contextlib.suppress(TypeError, ValueError):
                return values.to_numpy(np.float64)
        places, texts = pd.factorize(values.to_numpy(object).astype(str))
        return np.array([self._engine.value_of(name, str(text)) for text in texts])[places]

    def close(self) -> None:
        """Frees the workers' copies of the candles."""
        if self._cluster:
            self._cluster.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@lists_keywords("evaluate")
def evaluate(
    strategy: StrategyLike,
    data: Data,
    sets: pd.DataFrame | Mapping[str, Any] | Iterable[Params],
    params: Params | Path | None = None,
    *,
    objective: str = "total_return",
    client: "Client | None" = None,
    **options: Unpack[_keywords.Evaluate],
) -> Sweep:
    """Backtests a batch of parameter sets. For many batches, keep a Backtester."""
    with Backtester(strategy, data, params, client=client, **options) as backtester:
        return backtester.evaluate(sets, objective)


@lists_keywords("montecarlo")
def montecarlo(
    strategy: StrategyLike,
    data: Data = None,
    params: Params | Path | None = None,
    **options: Unpack[_keywords.Montecarlo],
) -> MonteCarlo:
    """Runs the strategy on many price paths that might have been."""
    call = call_with("montecarlo", data, {**strategy_options(strategy, params), **options})
    texts, paths, replay = run(call, lambda: _native.montecarlo(call))
    return MonteCarlo(*parsed(texts), metrics_frame(paths), Lazy(lambda: fan_of(replay)))
