"""Draws the results with matplotlib. Only a call of plot() imports this module."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lockstep import _arrays, _native
from lockstep._calls import InputError
from lockstep._html import params_text, value_text
from lockstep._replay import Curves, Fan

try:
    import matplotlib.dates
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
    from matplotlib.colors import TwoSlopeNorm
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, MaxNLocator, PercentFormatter
except ImportError as error:
    raise _arrays.missing("matplotlib", "plot") from error

_WIDTH = 11
_GAIN, _LOSS, _OWN, _QUIET, _BEST = "#2e9e5b", "#d6453d", "#1f66c1", "#8a8f98", "#f5a300"
_TRACE_COLOURS = ("#1f66c1", "#f08c00", "#8e44ad", "#17a2b8", "#8c564b", "#e377c2")
# Beyond these counts, candles run together, and a chart takes long to draw and shows no more.
_MOST_CANDLESTICKS = 300
_MOST_DOTS = 20_000
_MOST_TICKS = 12


class _Figure(Figure):
    def _repr_html_(self) -> Any:
        """A notebook shows a cell's value, and then every open figure, which would be twice."""
        if "inline" in matplotlib.get_backend():
            plt.close(self)
        return super()._repr_html_()


def _plain(text: object) -> str:
    """Keeps matplotlib from reading what stands between dollar signs as a formula."""
    return str(text).replace("$", r"\$")


def _figure(title: str, height: float) -> Figure:
    figure = plt.figure(figsize=(_WIDTH, height), layout="constrained", FigureClass=_Figure)
    figure.suptitle(_plain(title), x=0.01, ha="left", fontweight="bold", wrap=True)
    return figure


def _finish(figure: Figure) -> Figure:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(
                loc="lower left",
                bbox_to_anchor=(0, 1),
                ncols=8,
                frameon=False,
                fontsize="small",
                borderaxespad=0.1,
                columnspacing=1.2,
            )
    return figure


def _times(times: Any) -> Any:
    return pd.DatetimeIndex(times).tz_localize(None).to_numpy()


def _show_dates(axes: Axes) -> None:
    dates: Any = matplotlib.dates
    locator = dates.AutoDateLocator()
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    axes.margins(x=0.01)
    axes.grid(alpha=0.25)


def _panels_in_time(figure: Figure, heights: Sequence[float]) -> list[Axes]:
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    for axes in panels:
        _show_dates(axes)
    return list(panels)


def _label(axis: Any, name: str, text: str = "") -> None:
    axis.set_label_text(_plain(text or name))
    if name in _native.fraction_metrics:
        axis.set_major_formatter(PercentFormatter(1))


def _check_names(keyword: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            choices = f"choose from {', '.join(known)}" if known else "there are none"
            raise InputError(f"`{keyword}`: there is no {name!r}; {choices}")


def _utc(keyword: str, time: Any) -> pd.Timestamp:
    try:
        moment: pd.Timestamp = pd.Timestamp(time)
    except (TypeError, ValueError):
        raise InputError(f"`{keyword}`: {time!r} is not a time; write 2024-01-31") from None
    return moment if moment.tz else moment.tz_localize("UTC")


def _draw_price(axes: Axes, candles: pd.DataFrame) -> None:
    times = _times(candles.index)
    if len(candles) > _MOST_CANDLESTICKS:
        axes.plot(times, candles["close"], color="#555b66", linewidth=0.8, label="close")
        return
    colours = list(np.where(candles["close"] >= candles["open"], _GAIN, _LOSS))
    width = min(8, 450 / len(candles))
    axes.vlines(times, candles["low"], candles["high"], colours, linewidth=0.6, alpha=0.6)
    axes.vlines(times, candles["open"], candles["close"], colours, linewidth=width, alpha=0.6)


def _draw_trades(axes: Axes, trades: pd.DataFrame, first: pd.Timestamp, last: pd.Timestamp) -> None:
    size = 36 if trades["entry_time"].between(first, last).sum() <= 200 else 10
    for label, end, marker, colour, chosen in (
        ("long", "entry", "^", _OWN, trades["side"] == "long"),
        ("short", "entry", "v", "#8e44ad", trades["side"] == "short"),
        ("exit with a gain", "exit", "o", _GAIN, trades["profit"] > 0),
        ("exit with a loss", "exit", "X", _LOSS, trades["profit"] <= 0),
    ):
        shown = trades[chosen & trades[f"{end}_time"].between(first, last)]
        if len(shown):
            axes.scatter(
                _times(shown[f"{end}_time"]),
                shown[f"{end}_price"],
                size,
                colour,
                marker=marker,
                label=label,
                zorder=3,
                edgecolors="white",
                linewidths=0.4,
            )


def _draw_flags(axes: Axes, flags: pd.DataFrame) -> None:
    """Traces that are only 0 or 1, such as signals, share a panel, with a tick for each 1."""
    for place, name in enumerate(flags):
        times = _times(flags.index[flags[name] == 1])
        colour = _TRACE_COLOURS[place % len(_TRACE_COLOURS)]
        axes.plot(times, np.full(len(times), place), "|", color=colour)
    axes.set_yticks(range(flags.shape[1]), [_plain(name) for name in flags], fontsize="small")
    axes.set_ylim(flags.shape[1] - 0.5, -0.5)


def _label_equity(axes: Axes) -> None:
    """On a linear scale, a curve that grows tenfold would flatten all the others."""
    axes.set_ylabel("equity")
    if 0 < 10 * axes.dataLim.ymin < axes.dataLim.ymax:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
        if axes.dataLim.ymax < 300 * axes.dataLim.ymin:
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))


def _draw_equity(axes: Axes, equity: Any, held: Any, label: str) -> None:
    axes.plot(_times(held.index), held, color=_QUIET, linewidth=0.8, label="buy and hold")
    axes.plot(_times(equity.index), equity, color=_OWN, linewidth=1.3, label=label)
    _label_equity(axes)


def backtest(
    title: str,
    curves: Curves,
    trades: pd.DataFrame,
    pairs: Sequence[str] | None,
    traces: Sequence[str] | None,
    start: Any,
    end: Any,
) -> Figure:
    traded = list(curves.candles["pair"].unique())
    pairs = traded[:1] if pairs is None else pairs
    _check_names("pair", pairs, traded)
    _check_names("traces", traces or [], list(curves.is_on_price))
    account = curves.account
    if start is not None:
        account = account[account.index >= _utc("start", start)]
    if end is not None:
        account = account[account.index < _utc("end", end)]
    if account.empty:
        raise InputError("no candle lies within `start` and `end`")
    first, last = account.index[0], account.index[-1]
    if traces is None:
        traces = [name for name in curves.is_on_price if curves.traces[name].notna().any()]
    flags = [name for name in traces if curves.traces[name].dropna().isin((0, 1)).all()]
    lines = [name for name in traces if name not in flags]
    apart = [name for name in lines if not curves.is_on_price[name]]
    for_flags = [0.3 + 0.2 * len(flags)] if flags else []
    heights = [3.4, *[1.0] * len(apart), *for_flags] * len(pairs) + [2.0, 1.1]
    figure = _figure(title, sum(heights) + 0.8)
    panels = iter(_panels_in_time(figure, heights))
    for pair in pairs:
        times = curves.candles.index
        rows = (curves.candles["pair"] == pair).to_numpy() & (times >= first) & (times <= last)
        price = next(panels)
        price.set_ylabel(_plain(pair))
        if rows.any():
            _draw_price(price, curves.candles[rows])
        for place, name in enumerate(lines):
            axes = next(panels) if name in apart else price
            colour = _TRACE_COLOURS[place % len(_TRACE_COLOURS)]
            (line,) = axes.plot(_times(times[rows]), curves.traces[name][rows], colour, lw=0.8)
            (axes.set_ylabel if name in apart else line.set_label)(_plain(name))
        if flags:
            _draw_flags(next(panels), curves.traces.loc[rows, flags])
        _draw_trades(price, trades[trades["pair"] == pair], first, last)
    held = account["held"]
    if first != curves.account.index[0]:
        held = held * (account["equity"].iloc[0] / held.iloc[0])
    _draw_equity(next(panels), account["equity"], held, "strategy")
    falls = next(panels)
    falls.fill_between(_times(account.index), -account["drawdown"], color=_LOSS, alpha=0.5, lw=0)
    _label(falls.yaxis, "max_drawdown", "drawdown")
    return _finish(figure)


def _is_number(values: Any) -> bool:
    return bool(values.dtype.kind in "iuf")


def _places(axis: Any, values: Any) -> Any:
    """Returns where each value lies on the axis. Booleans and choices get a tick each."""
    axis.set_label_text(_plain(values.name))
    if _is_number(values):
        axis.set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=values.dtype.kind != "f")
        )
        return values.to_numpy()
    return _cells(axis, values)


def _cells(axis: Any, values: Any) -> Any:
    """Numbers the distinct values in their order, and writes some of them on the axis."""
    places, levels = pd.factorize(values, sort=True)
    step = math.ceil(len(levels) / _MOST_TICKS) if _is_number(values) else 1
    axis.set_ticks(range(0, len(levels), step), [_plain(value_text(v)) for v in levels[::step]])
    axis.set_label_text(_plain(values.name))
    return places


def _star(axes: Axes, x: float, y: float, label: str | None) -> None:
    axes.scatter([x], [y], 170, _BEST, marker="*", edgecolors="black", zorder=4, label=label)


def sweep(
    title: str, table: pd.DataFrame, varied: list[str], metric: str, axes_of: list[str]
) -> Figure:
    """`axes_of` names the parameters that the user has chosen for the axes."""
    params = list(table.columns[: -len(_native.metric_names)])
    _check_names("metric", [metric], _native.metric_names)
    _check_names("x` or `y", axes_of, params)
    shown = list(dict.fromkeys(axes_of)) or sorted(
        sorted(varied, key=lambda name: -table[name].nunique())[:2], key=params.index
    )
    if not shown:
        raise InputError("all the sets are the same, so there is no parameter to plot")
    scores = table.iloc[:, len(params) :][metric].replace([np.inf, -np.inf], np.nan)
    is_minimised = metric in _native.minimised_metrics
    grouped = scores.groupby([table.iloc[:, params.index(name)] for name in shown])
    best = grouped.min() if is_minimised else grouped.max()
    points = best.index.to_frame(index=False)
    rest = [name for name in varied if name not in shown]
    label = f"best {metric} over {', '.join(rest)}" if rest else metric

    figure = _figure(title, 4 if len(shown) == 1 else 6)
    axes = figure.subplots()
    if len(shown) == 1:
        xs, ys = _places(axes.xaxis, points[shown[0]]), best.to_numpy()
        if _is_number(points[shown[0]]):
            axes.plot(xs, ys, color=_OWN, marker="o" if len(xs) <= 100 else "", markersize=3)
        else:
            axes.bar(xs, ys, 0.6, color=_OWN)
        axes.grid(alpha=0.25)
        _label(axes.yaxis, metric, label)
    else:
        xs, ys = _draw_map(axes, points, best.to_numpy(float), metric, label)
    if best.notna().any():
        top = int(best.argmin() if is_minimised else best.argmax())
        where = params_text({name: points[name].iloc[top] for name in shown})
        _star(axes, xs[top], ys[top], _plain(f"best: {where}"))
    return _finish(figure)


def _draw_map(axes: Axes, points: pd.DataFrame, scores: Any, metric: str, label: str) -> Any:
    """Draws a heat map, or dots if the points form no grid. Returns where the points lie."""
    across, up = points.iloc[:, 0], points.iloc[:, 1]
    colours: dict[str, Any] = {
        "cmap": "viridis_r" if metric in _native.minimised_metrics else "viridis"
    }
    if (scores < 0).any() and (scores > 0).any():
        colours = {"cmap": "RdBu", "norm": TwoSlopeNorm(0)}
    if across.nunique() * up.nunique() > 4 * len(points):
        xs, ys = _places(axes.xaxis, across), _places(axes.yaxis, up)
        drawn: Any = axes.scatter(xs, ys, 30, scores, edgecolors=_QUIET, linewidths=0.3, **colours)
    else:
        xs, ys = _cells(axes.xaxis, across), _cells(axes.yaxis, up)
        cells = np.full((up.nunique(), across.nunique()), np.nan)
        cells[ys, xs] = scores
        axes.set_facecolor("#c9ccd1")
        drawn = axes.imshow(
            cells, origin="lower", aspect="auto", interpolation="nearest", **colours
        )
    scale = axes.figure.colorbar(drawn, ax=axes).ax
    scale.set_yscale("linear")
    _label(scale.yaxis, metric, label)
    return xs, ys


def study(title: str, trials: pd.DataFrame, best: dict[str, Any], params: list[str]) -> Figure:
    _check_names("params", params, list(best["params"]))
    winner, objective = best["trial"], next(iter(best["objectives"]))
    scored = trials[trials["failure"] == ""]
    scores = scored[f"objective {objective}"].replace([np.inf, -np.inf], np.nan)
    is_winner = (scored["trial"] == winner).to_numpy()
    top = scores[is_winner].iloc[0]
    so_far = scores.cummin() if top < scores.median() else scores.cummax()
    is_dot = (np.arange(len(scored)) % math.ceil(len(scored) / _MOST_DOTS) == 0) | is_winner
    dots: dict[str, Any] = {"s": 8, "c": _OWN, "alpha": 0.4, "linewidths": 0}

    columns = max(1, min(4, len(params)))
    rows = math.ceil(len(params) / columns)
    figure = _figure(title, 3.6 + 2.4 * rows)
    grid = figure.add_gridspec(rows + 1, columns, height_ratios=[3, *[2.4] * rows])
    history = figure.add_subplot(grid[0, :])
    history.scatter(scored["trial"][is_dot], scores[is_dot], label="trial", **dots)
    history.step(scored["trial"], so_far.ffill(), _LOSS, where="post", label="best so far")
    _star(history, winner, top, "winner")
    history.set_xlabel("trial")
    _label(history.yaxis, objective)
    for place, name in enumerate(params):
        axes = figure.add_subplot(grid[1 + place // columns, place % columns], sharey=history)
        xs = _places(axes.xaxis, scored[name])
        axes.scatter(xs[is_dot], scores[is_dot], **dots)
        _star(axes, xs[is_winner][0], top, None)
        if place % columns == 0:
            axes.set_ylabel(_plain(objective))
    for axes in figure.axes:
        axes.grid(alpha=0.25)
    return _finish(figure)


def monte_carlo(
    title: str, fan: Fan, paths: pd.DataFrame, real: dict[str, float], metrics: Sequence[str]
) -> Figure:
    _check_names("metrics", metrics, _native.metric_names)
    figure = _figure(title, 7 if metrics else 4.5)
    grid = figure.add_gridspec(2 if metrics else 1, max(1, len(metrics)))
    axes = figure.add_subplot(grid[0, :])
    times, percents = _times(fan.bands.index), list(fan.bands)
    for low, high, alpha in zip(percents[:2], percents[:-3:-1], (0.15, 0.3), strict=True):
        band = fan.bands[low], fan.bands[high]
        axes.fill_between(times, *band, color=_OWN, alpha=alpha, lw=0, label=f"{low}% to {high}%")
    axes.plot(times, fan.bands[50], color=_OWN, label=f"median of {fan.paths} paths")
    axes.plot(times, fan.real, color=_LOSS, label="real candles")
    _label_equity(axes)
    _show_dates(axes)
    for place, name in enumerate(metrics):
        axes = figure.add_subplot(grid[1, place])
        values = paths[name][np.isfinite(paths[name])]
        # A few lucky paths would otherwise squeeze all the rest into one bar.
        low, high = values.quantile([0.25, 0.75]).to_numpy()
        is_far = (values > high + 5 * (high - low)) & (high > low)
        axes.hist(values[~is_far], bins=30, color=_OWN, alpha=0.6)
        axes.axvline(real[name], color=_LOSS)
        axes.set_ylabel("" if place else "paths")
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
        axes.locator_params("x", nbins=5)
        _label(axes.xaxis, name, f"{name} ({is_far.sum()} more lie higher)" if is_far.any() else "")
    return _finish(figure)


def walk_forward(title: str, equity: Any, held: Any, windows: pd.DataFrame, metric: str) -> Figure:
    _check_names("metric", [metric], _native.metric_names)
    figure = _figure(title, 6.5)
    above, below = _panels_in_time(figure, [3.5, 2])
    _draw_equity(above, equity, held, "tests, stitched")
    starts, ends = _times(windows["test_start"]), _times(windows["test_end"])
    for start, end in zip(starts[1::2], ends[1::2], strict=True):
        for axes in (above, below):
            axes.axvspan(start, end, color=_QUIET, alpha=0.12, lw=0)
    tenth = (ends - starts) / 10
    for offset, column, colour, label in (
        (1, f"train_{metric}", _QUIET, "searched"),
        (5, metric, _OWN, "tested"),
    ):
        heights = windows[column].replace([np.inf, -np.inf], np.nan)
        below.bar(
            starts + offset * tenth, heights, 4 * tenth, align="edge", color=colour, label=label
        )
    below.axhline(0, color="black", linewidth=0.6)
    _label(below.yaxis, metric)
    return _finish(figure)
