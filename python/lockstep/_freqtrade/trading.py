"""Turns a freqtrade strategy's signals, settings and callbacks into the orders of one close.

freqtrade decides at the next candle's open. Here that is done at the close just before it, so
`current_rate` is the close, and `current_time` is the same moment.
"""

import dataclasses
import math
from typing import Any

from lockstep._freqtrade import cells, stakes
from lockstep._freqtrade.environment import DataProvider
from lockstep._freqtrade.libraries.freqtrade import IStrategy
from lockstep._freqtrade.signals import Signals
from lockstep._freqtrade.trade import (
    Trade,
    amount_of_entry,
    candle_now,
    is_new_position,
    remembered,
)
from lockstep._tracing import candles, graph
from lockstep._tracing.branches import (
    IMPOSSIBLE,
    Action,
    branch,
    distribute,
    map_cases,
    merge,
    only_effects_where,
    rehearse,
)
from lockstep._tracing.intents import Intents
from lockstep._tracing.interpreter import call, get_attribute
from lockstep._tracing.moments import Moment
from lockstep._tracing.operations import truth
from lockstep._tracing.program import Decisions
from lockstep._tracing.refusal import at
from lockstep._tracing.sources import place_of
from lockstep._tracing.text import Text
from lockstep._tracing.values import Number, Value, apply, is_defined, is_refused, node_of, select
from lockstep.strategy import Orders, Position

_YES, _NO = Value(graph.TRUE), Value(graph.FALSE)


def defines(strategy: Any, *names: str) -> bool:
    return any(
        getattr(type(strategy), name, None) is not getattr(IStrategy, name, None) for name in names
    )


def _where(condition: Value, action: Action, otherwise: Any = None) -> Any:
    result = branch(condition.node, action, lambda: otherwise)
    return otherwise if result is IMPOSSIBLE else result


@dataclasses.dataclass
class Rules:
    """All that stays the same from close to close."""

    strategy: Any
    provider: DataProvider
    signals: Signals
    roi: list[tuple[Number, Number]]
    traces: dict[str, Value]
    entry_candles: Value
    """How long a limit entry rests."""
    trade_data: dict[Any, Any] = dataclasses.field(default_factory=dict)


class Close:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.strategy, self.signals = rules, rules.strategy, rules.signals
        self.intents = Intents()
        self.orders, self.position, self.candle = Orders(self.intents), Position(), candle_now()
        self.can_short = self._switch("can_short")
        self.is_short = self.position.is_short & self.can_short

    def _setting(self, name: str) -> Any:
        return get_attribute(self.strategy, name)

    def _switch(self, name: str) -> Value:
        return Value(truth(self._setting(name)))

    def _number(self, name: str) -> Value:
        return Value(
            node_of(map_cases(self._setting(name), lambda case: 0.0 if case is None else case))
        )

    def _callback(self, name: str, **arguments: Any) -> Any:
        method = getattr(self.strategy, name)
        if name == "custom_exit" and not defines(self.strategy, name):
            method = self.strategy.custom_sell
        with at(place_of(method)):
            result = call(method, current_time=Moment(self.candle.close_time), **arguments)
            for node in graph.reachable([truth(result)]):
                if node.op == "refused" or (
                    node.op == "placeholder" and "stake" not in name and "position" not in name
                ):
                    graph.check(node)
            return result

    def decide(self) -> Decisions:
        if defines(self.strategy, "bot_loop_start"):
            self._callback("bot_loop_start")
        signals = self.signals
        enter_short, exit_short = (
            signals.enter_short & self.can_short,
            signals.exit_short & self.can_short,
        )
        clock = self.rules.provider.analysed.rows.clock
        is_warm = Value(graph.count(clock)) > self._number("startup_candle_count")
        to_long = signals.enter_long & ~signals.exit_long & ~enter_short & is_warm
        to_short = enter_short & ~exit_short & ~signals.enter_long & is_warm
        is_open = self.position.is_open
        rate = self._entry_rate(to_short, (to_long | to_short) & ~is_open)

        trade = self._trade(to_short, rate)
        has_entry_signal = select(trade.is_short, signals.enter_short, signals.enter_long)
        leaves = _where(is_open, lambda: self._exit(trade, has_entry_signal), _NO)
        reverses = cells.traced(leaves) & select(self.is_short, to_long, to_short)
        enters = ((to_long | to_short) & ~is_open & ~self.position.is_waiting) | reverses
        _where(enters, lambda: self._enter(to_short))
        _where(is_open & self._switch("position_adjustment_enable"), lambda: self._adjust(trade))
        self._stop(trade)
        self._target(trade, ~(has_entry_signal & self._switch("ignore_roi_if_entry_signal")))

        for name, value in {
            **dict(list(signals._asdict().items())[:4]),
            **self.rules.traces,
        }.items():
            self.orders.trace(name, value)
        return Decisions.of(self.intents)

    def _at_signal(self, value: Number) -> Value:
        """What a value was at the close that asked for the open position."""
        asked = self.position.signal_time == self.candle.time[1]
        return remembered(asked, Value(graph.as_real(node_of(value)))[1])

    def _trade(self, to_short: Value, rate: Value) -> Trade:
        number = self.intents.number_of_tag(self.signals.enter_tag)
        number = select(self.position.is_open, self._at_signal(number), number)
        # freqtrade gives an entry without a tag the empty one.
        tag: Any = ""
        for index, name in enumerate(self.intents.tag_names):
            tag = merge((number == index).node, self.intents.tag_names[name], tag)
        is_short = select(self.position.is_open, self.is_short, to_short)
        return Trade(
            self.rules.provider.pair,
            is_short=is_short,
            rate=rate,
            tag=tag,
            data=self.rules.trade_data,
        )

    def _entry_arguments(self, is_short: Value) -> dict[str, Any]:
        side = merge(is_short.node, "short", "long")
        return {"pair": self.rules.provider.pair, "entry_tag": self.signals.enter_tag, "side": side}

    def _custom_price(self, is_short: Value, trade: Trade | None = None) -> Value:
        close = self.candle.close
        order_types = self._setting("order_types")
        if (
            not defines(self.strategy, "custom_entry_price")
            or order_types.get("entry", order_types.get("buy")) != "limit"
        ):
            return close
        price = self._callback(
            "custom_entry_price",
            trade=trade,
            proposed_rate=close,
            **self._entry_arguments(is_short),
        )
        return cells.number(cells.filled(price, close))

    def _entry_rate(self, is_short: Value, wanted: Value) -> Value:
        return cells.number(
            rehearse(
                lambda: _where(wanted, lambda: self._custom_price(is_short), self.candle.close)
            ).result
        )

    def _limit(self, price: Value) -> None:
        if price.node is not self.candle.close.node:
            _where(
                price != self.candle.close,
                lambda: self.orders.limit(price, self.rules.entry_candles),
            )

    def _size(self, stake: Any, fee: Value) -> None:
        def choose(name: str, amount: Any) -> None:
            # Lockstep's stake includes the fee, and freqtrade's does not.
            self.intents.choose(**{name: amount if name == "scale" else amount * (1 + fee)})

        distribute(choose, *stakes.as_size(stake.node))

    def _enter(self, is_short: Value) -> None:
        rate = self._custom_price(is_short)
        arguments = self._entry_arguments(is_short)
        self._limit(rate)
        if defines(self.strategy, "custom_stake_amount"):
            with at(place_of(self.strategy.custom_stake_amount)):
                stake = self._callback(
                    "custom_stake_amount",
                    current_rate=rate,
                    proposed_stake=Value(stakes.PROPOSED),
                    min_stake=Value(stakes.LEAST),
                    max_stake=Value(stakes.MOST),
                    leverage=1.0,
                    **arguments,
                )
                fee = Value(graph.source("orders.costs().at_target"))
                self._size(Value(stakes.within_limits(cells.number(stake).node)), fee)
        confirmed = self._callback(
            "confirm_trade_entry",
            order_type="market",
            amount=Value(amount_of_entry(rate)),
            rate=rate,
            time_in_force="GTC",
            **arguments,
        )
        tag = self.signals.enter_tag
        self.intents.ask("enter_long", tag, when=graph.both(truth(confirmed), (~is_short).node))
        self.intents.ask("enter_short", tag, when=graph.both(truth(confirmed), is_short.node))

    def _confirms_exit(self, trade: Trade, rate: Number, reason: Any) -> Value:
        if not defines(self.strategy, "confirm_trade_exit"):
            return _YES
        confirmed = self._callback(
            "confirm_trade_exit",
            pair=trade.pair,
            trade=trade,
            order_type="market",
            amount=trade.amount,
            rate=rate,
            time_in_force="GTC",
            sell_reason=reason,
            exit_reason=reason,
        )
        return Value(truth(confirmed))

    def _would_confirm_exit(self, trade: Trade, rate: Number, reason: Any) -> Value:
        """For a stop or a target, which must be settled before the price gets there."""
        answer: Value = rehearse(lambda: self._confirms_exit(trade, rate, reason)).result
        return answer

    def _exit(self, trade: Trade, has_entry_signal: Value) -> Value:
        close = self.candle.close
        profit = trade.calc_profit_ratio(close)

        def custom() -> Any:
            answer = self._callback(
                "custom_exit",
                pair=trade.pair,
                trade=trade,
                current_rate=close,
                current_profit=profit,
            )
            named = map_cases(
                answer,
                lambda case: (
                    case[:255]
                    if isinstance(case, str)
                    else case
                    if isinstance(case, Text) or is_refused(case)
                    else "custom_exit"
                ),
            )
            return Value(truth(answer)), named

        def signalled() -> Any:
            is_allowed = ~self._switch("exit_profit_only") | (
                profit > self._number("exit_profit_offset")
            )
            return is_allowed, map_cases(
                self.signals.exit_tag,
                lambda case: case or "exit_signal" if not is_refused(case) else case,
            )

        has_signal = (
            select(self.is_short, self.signals.exit_short, self.signals.exit_long)
            & ~has_entry_signal
        )
        wanted, reason = _where(
            self._switch("use_exit_signal"),
            lambda: branch(has_signal.node, signalled, custom),
            (False, "exit_signal"),
        )
        leaves = cells.traced(
            _where(cells.traced(wanted), lambda: self._confirms_exit(trade, close, reason), False)
        )
        tag = map_cases(
            reason, lambda case: None if isinstance(case, str) and case == "exit_signal" else case
        )
        self.intents.ask("exit", tag, when=leaves.node)
        return leaves  # type: ignore[no-any-return]

    def _adjust(self, trade: Trade) -> None:
        close = self.candle.close
        profit = trade.calc_profit_ratio(close)
        answer = self._callback(
            "adjust_trade_position",
            trade=trade,
            min_stake=Value(stakes.LEAST),
            max_stake=Value(stakes.MOST),
            **dict.fromkeys(["current_rate", "current_entry_rate", "current_exit_rate"], close),
            **dict.fromkeys(
                ["current_profit", "current_entry_profit", "current_exit_profit"], profit
            ),
        )
        amount = map_cases(answer, lambda case: case[0] if isinstance(case, tuple) else case)
        tag = map_cases(
            answer, lambda case: case[1] if isinstance(case, tuple) and case[1:] else None
        )

        def add(stake: Value) -> None:
            self.orders.add()
            self._limit(self._custom_price(trade.is_short, trade))
            self._size(stake, trade.fee_open)

        with at(place_of(self.strategy.adjust_trade_position)):
            stake = Value(stakes.within_limits(cells.number(amount).node))
            size = cells.traced(stakes.as_size(stake.node)[1])
            most = self._number("max_entry_position_adjustment")
            _where(
                (size > 0) & ((most < 0) | (trade.nr_of_successful_entries <= most)),
                lambda: add(stake),
            )
            is_own_amount = cells.traced(stakes.as_size(stake.node)[0] == "stake")
            if (
                graph.both((size < 0).node, (~is_own_amount).node) is not graph.FALSE
                and size.node.is_table
            ):
                graph.check(stakes.PROPOSED)
            self.intents.ask(
                "reduce", tag, -size / trade.stake_amount, when=((size < 0) & is_own_amount).node
            )

    def _stop(self, trade: Trade) -> None:
        """The stop is multiplied by the side here, so that the greater one is the nearer one."""
        is_open, side = self.position.is_open, trade.side
        stoploss = abs(self._number("stoploss"))

        def below(rate: Value, fraction: Value) -> Value:
            return side * rate - rate * fraction

        kept = graph.state(graph.UNDEFINED)
        first_fraction = graph.state(graph.UNDEFINED)
        initial = below(trade.open_rate, stoploss)
        uses_custom = self._switch("use_custom_stoploss") & defines(
            self.strategy, "custom_stoploss"
        )
        asked = initial
        if uses_custom.node is not graph.FALSE:
            asked = select(is_open, below(trade.open_rate, Value(first_fraction)), initial)
        level = apply("greater", select(is_new_position(), asked, Value(kept)), initial)
        trade.initial_stop_loss, trade.initial_stop_loss_pct = side * initial, -stoploss
        trade.stop_loss = trade.stoploss_or_liquidation = side * level

        # freqtrade's backtest moves the stop by the best price of each candle.
        candle = self.candle
        is_unsure = is_new_position() & (Value(graph.source("position.by_limit")) == 1)
        best = select(is_unsure, candle.close, select(self.is_short, candle.low, candle.high))
        best = (
            select(is_open, best, trade.open_rate) if uses_custom.node is not graph.FALSE else best
        )
        profit = trade.calc_profit_ratio(best)
        fraction = stoploss
        if uses_custom.node is not graph.FALSE:
            answer = _where(uses_custom, lambda: self._custom_stoploss(trade, best, profit))
            size = abs(cells.number(answer))
            is_usable = (size > 0) & (size < math.inf)
            fraction = select(is_usable, size, stoploss)
            level = select(is_usable, apply("greater", below(best, size), level), level)
        entry_fraction = apply("lesser", fraction, stoploss)
        is_resting = self.position.is_waiting & ~is_open
        graph.set_next(
            first_fraction,
            select(
                is_open, stoploss, select(is_resting, Value(first_fraction), entry_fraction)
            ).node,
        )

        offset, positive = (
            self._number("trailing_stop_positive_offset"),
            abs(self._number("trailing_stop_positive")),
        )
        trails = self._switch("trailing_stop") & ~(
            self._switch("trailing_only_offset_is_reached") & (profit < offset)
        )
        fraction = select((positive > 0) & (profit > offset), positive, fraction)
        level = select(trails & is_open, apply("greater", below(best, fraction), level), level)
        graph.set_next(kept, level.node)

        price = apply("greater", side * level, 0)
        reason = merge((level > initial).node, "trailing_stop_loss", "stop_loss")
        is_confirmed = self._would_confirm_exit(trade, price, reason)
        self.orders.position_stop(select(is_confirmed, price, 0))
        for_entry = select(is_open, stoploss, select(is_confirmed, entry_fraction, 0))
        self.intents.level("entry_stop().by_fraction({})", for_entry)

    def _custom_stoploss(self, trade: Trade, rate: Value, profit: Value) -> Any:
        """With no position it is asked about the entry, and whatever else it does is undone."""

        def ask() -> Any:
            return self._callback(
                "custom_stoploss",
                pair=trade.pair,
                trade=trade,
                current_rate=rate,
                current_profit=profit,
                after_fill=False,
            )

        return only_effects_where(self.position.is_open.node, ask)

    def _target(self, trade: Trade, is_allowed: Value) -> None:
        held = (self.candle.close_time - trade.open_date_utc.millis) / candles.MINUTE
        if defines(self.strategy, "confirm_trade_exit"):
            profit = reached = Value(graph.UNDEFINED)
            for minutes, its_profit in self.rules.roi:
                applies = (held >= minutes) & ~(reached > minutes)
                profit, reached = (
                    select(applies, its_profit, profit),
                    select(applies, minutes, reached),
                )
            # A target that the price has passed is filled at the price.
            rate = trade.side * apply(
                "greater", trade.side * trade.rate_at_profit(profit), trade.side * self.candle.close
            )
            confirmed = self._would_confirm_exit(trade, rate, "roi")
            _where(is_allowed & confirmed, lambda: self.intents.roi("RoiTable", self.rules.roi))
        else:
            _where(is_allowed, lambda: self.intents.roi("RoiTable", self.rules.roi))
        if defines(self.strategy, "custom_roi"):
            _where(
                is_allowed & self._switch("use_custom_roi"),
                lambda: self._custom_target(trade, held),
            )

    def _custom_target(self, trade: Trade, held: Value) -> None:
        profit = self._callback(
            "custom_roi",
            pair=trade.pair,
            trade=trade,
            trade_duration=held,
            entry_tag=trade.enter_tag,
            side=trade.trade_direction,
        )
        rate = trade.rate_at_profit(apply("greater", -0.99, cells.number(profit)))
        rate = select(is_defined(rate) & self._would_confirm_exit(trade, rate, "roi"), rate, 0)
        self.orders.position_target(rate)
        gain = trade.side * (rate / trade.open_rate - 1)
        self.intents.level(
            "entry_target().by_fraction({})", select(self.position.is_open | (rate == 0), 0, gain)
        )
