"""Runs a freqtrade strategy's populate methods, and reads its signals and plots from the result."""

from typing import Any, NamedTuple

from lockstep._freqtrade.environment import DataProvider
from lockstep._freqtrade.frames import cells
from lockstep._freqtrade.frames.frame import DataFrame
from lockstep._freqtrade.frames.rows import on_clock
from lockstep._freqtrade.merging import merged
from lockstep._freqtrade.notes import remark
from lockstep._tracing import graph
from lockstep._tracing.branches import UNSET, Either, map_cases, merge, where_case
from lockstep._tracing.language.interpreter import call, get_attribute
from lockstep._tracing.language.keys import lookup
from lockstep._tracing.language.sources import class_attributes, place_of
from lockstep._tracing.refusal import Refusal, at
from lockstep._tracing.text import Text, formatted
from lockstep._tracing.values import Value, describe, is_number, is_refused


class Signals(NamedTuple):
    enter_long: Value
    exit_long: Value
    enter_short: Value
    exit_short: Value
    enter_tag: Any
    exit_tag: Any


def _populated(method: Any, frame: Any, metadata: dict[str, Any]) -> DataFrame:
    with at(place_of(method)):
        return _one_frame(call(method, frame, dict(metadata)), frame)


def _one_frame(result: Any, given: DataFrame) -> DataFrame:
    """A method may return different frames, depending on the parameters."""
    if isinstance(result, Either):
        yes, no = _one_frame(result._yes, given), _one_frame(result._no, given)
        names = {**yes._cells, **no._cells}
        pairs = {name: (yes._cells.get(name, UNSET), no._cells.get(name, UNSET)) for name in names}
        return DataFrame.on(
            given.rows, {name: merge(result._condition, *pair) for name, pair in pairs.items()}
        )
    if is_refused(result):
        graph.check(result.node)
    if not isinstance(result, DataFrame):
        raise Refusal(f"this method must return the dataframe, and returns {describe(result)}")
    if result.rows != given.rows:
        raise Refusal("this method must return one row for each candle that it was given")
    return result


def _with_informative(strategy: Any, provider: DataProvider, frame: DataFrame) -> DataFrame:
    for name, function in sorted(class_attributes(type(strategy)).items()):
        for wanted in getattr(function, "__dict__", {}).get("_informative", ()):
            with at(place_of(function)):
                frame = _merge_informative(strategy, provider, frame, name, wanted)
    return frame


class _Names(dict[str, Any]):
    """The fields of a format. Asking for the stake currency makes the strategy depend on it."""

    def __init__(self, config: Any, pair: Any) -> None:
        super().__init__(asset=pair)
        self._config = config
        if isinstance(pair, str):
            base, _, quote = pair.partition(":")[0].partition("/")
            self.update(base=base.lower(), BASE=base, quote=quote.lower(), QUOTE=quote)

    def __missing__(self, key: str) -> str:
        if key.lower() not in ("stake", "stake_currency", "quote"):
            raise Refusal(
                f"{{{key}}} depends on the pair's name, and a strategy must treat all its "
                "pairs alike"
            )
        currency: str = self._config["stake_currency"]
        return currency.lower() if key == "quote" else currency


def _merge_informative(
    strategy: Any, provider: DataProvider, frame: DataFrame, method: str, wanted: Any
) -> DataFrame:
    pair: Any = provider.pair
    if wanted.asset:
        pair = wanted.asset.format_map(_Names(strategy.config, pair)).upper()
    candles = provider.get_pair_dataframe(pair, wanted.timeframe, wanted.candle_type)
    if is_refused(candles):
        graph.check(candles.node)
    populated = _populated(
        getattr(strategy, method), candles, {"pair": pair, "timeframe": wanted.timeframe}
    )
    form = wanted.fmt or ("{base}_{quote}_" if wanted.asset else "") + "{column}_{timeframe}"

    def rename(column: Any) -> Any:
        names = _Names(strategy.config, pair)
        names.update(column=column, timeframe=wanted.timeframe)
        return call(form, **names) if callable(form) else call(form.format_map, names)

    return merged(frame, populated, rename, ffill=wanted.ffill)


def analyse(strategy: Any, provider: DataProvider) -> DataFrame:
    metadata = {"pair": provider.pair}
    frame = provider.get_pair_dataframe(provider.pair)
    prices = {name: _price(frame, name) for name in ("open", "high", "low", "close")}
    frame = _with_informative(strategy, provider, frame)
    frame = _populated(strategy.populate_indicators, frame, metadata)
    frame["enter_tag"] = ""
    frame = _populated(
        _newest(strategy, "populate_entry_trend", "populate_buy_trend"), frame, metadata
    )
    _rename_old(frame, "enter_long", {"buy": "enter_long", "buy_tag": "enter_tag"})
    frame["exit_tag"] = ""
    frame = _populated(
        _newest(strategy, "populate_exit_trend", "populate_sell_trend"), frame, metadata
    )
    _rename_old(frame, "exit_long", {"sell": "exit_long"})
    if replaced := [name for name, price in prices.items() if _price(frame, name) is not price]:
        remark(
            f"the strategy replaces the column{'s' if replaced[1:] else ''} {', '.join(replaced)}; "
            "orders fill at the real prices here, and in freqtrade's backtest at the replaced "
            "ones, at which nobody could trade"
        )
    return frame


def _price(frame: DataFrame, name: str) -> graph.Node:
    return cells.number(cells.or_nan(frame._cells.get(name, UNSET))).node


def _newest(strategy: Any, name: str, old_name: str) -> Any:
    from lockstep._freqtrade.libraries.freqtrade import IStrategy

    for one in (name, old_name):
        if getattr(type(strategy), one) is not getattr(IStrategy, one):
            return getattr(strategy, one)
    raise Refusal(f"the strategy needs the method {name}")


def _rename_old(frame: DataFrame, signal: str, names: dict[str, str]) -> None:
    """The old names count only where the new signal has not been written."""
    is_old = where_case(frame._cells.get(signal, UNSET), lambda case: case is UNSET)
    for old, new in names.items():
        if old in frame._cells:
            frame._cells[new] = merge(is_old, frame._cells[old], frame._cells.get(new, UNSET))


def signals_of(frame: DataFrame) -> Signals:
    def cell(name: str) -> Any:
        return on_clock(cells.or_nan(frame._cells.get(name, UNSET)), frame.rows.clock)

    def flag(name: str, *, is_exit: bool) -> Value:
        number = cells.number(cell(name))
        # freqtrade enters on 1 alone, and exits on any number but 0.
        node = graph.as_bool(number.node) if is_exit else (number == 1).node
        return Value(graph.on_clock(graph.check(node), graph.CANDLES))

    def tag(name: str) -> Any:
        def text(case: Any) -> Any:
            if isinstance(case, str | Text) or is_refused(case):
                return case
            return _number_as_tag(case) if is_number(case) else None

        return on_clock(map_cases(cell(name), text), graph.CANDLES)

    return Signals(
        flag("enter_long", is_exit=False),
        flag("exit_long", is_exit=True),
        flag("enter_short", is_exit=False),
        flag("exit_short", is_exit=True),
        tag("enter_tag"),
        tag("exit_tag"),
    )


def _number_as_tag(number: Any) -> Any:
    from lockstep._tracing.language.keys import for_each_value

    value = cells.traced(number)
    if not value.node.is_table:
        return formatted(value)
    return for_each_value(value, lambda one: None if one != one else str(one))


def plotted(strategy: Any, frame: DataFrame) -> dict[str, Value]:
    """The columns that plot_config names."""
    config = get_attribute(strategy, "plot_config") or {}
    groups = [config.get("main_plot", {}), *config.get("subplots", {}).values()]
    found, left_out = {}, []
    for name in (name for group in groups if isinstance(group, dict) for name in group):
        cell = lookup(frame._cells, name)
        if cell is UNSET:
            continue
        label = name.label() if isinstance(name, Text) else str(name)
        number = cells.number(cell)
        if is_refused(number):
            left_out.append(label)
        else:
            found[label] = number
    if left_out:
        remark(
            f"plot_config names {', '.join(left_out)}, which cannot be computed and is not drawn"
        )
    return found
