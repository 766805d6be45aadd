"""What a notebook shows: tables, plots, traces and signatures."""

import inspect
import io
import pickle
import pydoc
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib.dates
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from conftest import READER, cli, random_candles

import lockstep
from lockstep import _native

SPACE = {"fast": "2:20", "slow": "20:60"}
RUNS = {
    "backtest": lambda data: lockstep.backtest("ema_cross", data),
    "sweep": lambda data: lockstep.sweep("ema_cross", data, {"fast": "5:9", "slow": [20, 30]}),
    "optimize": lambda data: lockstep.optimize("ema_cross", data, SPACE, trials=32, holdout=0.2),
    "montecarlo": lambda data: lockstep.montecarlo("ema_cross", data, paths=20),
    "walkforward": lambda data: lockstep.walkforward("ema_cross", data, SPACE, trials=16),
}


@pytest.fixture(autouse=True)
def no_window():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def drawn(axes, label):
    (found,) = [one for one in axes.get_children() if str(one.get_label()).startswith(label)]
    return found


@pytest.mark.parametrize("kind", RUNS)
def test_a_result_shows_the_summarys_figures_and_names_stay_text(frame, kind):
    result = pickle.loads(pickle.dumps(RUNS[kind]({"<b>$^&$/USD": frame})))
    page = ElementTree.fromstring(result._repr_html_())
    assert "on <b>$^&$/USD 1h, 2024-01-01 to 2024-05-04" in page.find("span").text
    assert page.find("details/pre").text == result.summary
    headings = [cell.text for cell in page.iter("th")]
    rows = page.findall("table/tbody/tr")
    returns = [row[headings.index("total_return")].text for row in rows]
    assert all(figure.endswith("%") and figure in result.summary for figure in returns)
    metrics = getattr(result, "best_metrics", None) or result.metrics
    assert returns[0 if hasattr(result, "best_params") else -1] == f"{metrics['total_return']:.2%}"
    assert ("Verdict: not approved" in "".join(page.itertext()).split("Full summary")[0]) == (
        kind in ("optimize", "walkforward")
    )
    result.plot().savefig(io.BytesIO(), format="png", dpi=20)


def test_traces_are_what_the_program_writes(frame, csv, tmp_path):
    late = random_candles(3000, 2)[700:].drop(frame.index[900:950])
    late.to_csv(tmp_path / "XYZ_USDT-1h.csv")
    files = ("--data", csv, tmp_path / "XYZ_USDT-1h.csv", "--traces", tmp_path / "traces.csv")
    cli("backtest", "--strategy", "band_reversion", *files, "--from", "2024-01-10")
    written = pd.read_csv(tmp_path / "traces.csv", index_col="time", parse_dates=True)
    data = {"ABC/USDT": frame, "XYZ/USDT": late}
    result = lockstep.backtest("band_reversion", data, start="2024-01-10")
    frame.iloc[:] = 1
    written.index = written.index.as_unit("ms").rename("timestamp")
    pd.testing.assert_frame_equal(result.traces, written, check_exact=True)


def test_a_backtests_plot_has_its_prices_traces_trades_and_equity(frame):
    result = lockstep.backtest("band_reversion", {"A/USD": random_candles(3000, 2), "B/USD": frame})
    price, rsi, equity, falls = result.plot("B/USD").axes
    own = result.trades[result.trades.pair == "B/USD"]
    assert 0 < len(own) < len(result.trades)
    assert list(drawn(price, "close").get_ydata()) == list(frame.close)
    entries = np.c_[matplotlib.dates.date2num(own.entry_time), own.entry_price]
    np.testing.assert_array_equal(drawn(price, "long").get_offsets(), entries)
    traces = result.traces[result.traces.pair == "B/USD"]
    np.testing.assert_array_equal(drawn(price, "lower").get_ydata(), traces.lower)
    np.testing.assert_array_equal(rsi.lines[0].get_ydata(), traces.rsi)
    assert list(drawn(equity, "strategy").get_ydata()) == list(result.equity)
    deepest = falls.collections[0].get_paths()[0].vertices[:, 1].min()
    assert deepest == pytest.approx(-result.metrics["max_drawdown"])

    price, equity, _ = result.plot("B/USD", traces=[], start="2024-02-01", end="2024-02-03").axes
    wicks = np.array(price.collections[0].get_segments())[:, :, 1]
    np.testing.assert_array_equal(wicks, frame.loc["2024-02-01":"2024-02-02", ["low", "high"]])


def test_a_trace_of_zeros_and_ones_is_drawn_as_ticks(frame):
    columns = pd.DataFrame({"score": 0.5, "allowed": frame.close > frame.open})
    result = lockstep.backtest(READER, frame, watch={"LEAD/USDT": frame}, columns=columns)
    flags = result.plot(traces="allowed").axes[1]
    assert list(pd.to_datetime(flags.lines[0].get_xdata(), utc=True)) == list(
        frame.index[columns.allowed]
    )


def test_a_sweeps_plot_shows_the_best_over_the_other_parameters(frame):
    grid = {"fast": [3, 5, 8], "slow": [20, 30, 45, 60], "stop": [0, 0.005]}
    result = lockstep.sweep("ema_cross", frame, grid)
    expected = result.table.pivot_table("total_return", "slow", "fast", "max")
    axes = result.plot().axes[0]
    np.testing.assert_array_equal(axes.images[0].get_array(), expected)
    assert [label.get_text() for label in axes.get_yticklabels()] == ["20", "30", "45", "60"]
    assert drawn(axes, "best").get_label() == "best: fast={fast} slow={slow}".format(
        **result.best_params
    )
    line = result.plot("max_drawdown", x="stop").axes[0].lines[0]
    assert list(line.get_ydata()) == list(result.table.groupby("stop").max_drawdown.min())


@pytest.mark.parametrize("objective", ["sharpe", "max_drawdown"])
def test_a_studys_plot_ends_at_its_winner(frame, objective):
    study = lockstep.optimize("ema_cross", frame, SPACE, trials=32, objective=objective)
    history, *params = study.plot().axes
    assert drawn(history, "best so far").get_ydata()[-1] == study.best_metrics[objective]
    assert [axes.get_xlabel() for axes in params] == list(SPACE)


def test_a_monte_carlos_fan_ends_at_its_paths(frame):
    result = lockstep.montecarlo("ema_cross", frame, paths=21, seed=5)
    fan = result.plot().axes[0]
    assert drawn(fan, "median").get_ydata()[-1] == result.paths.final_equity.median()
    assert drawn(fan, "real").get_ydata()[-1] == result.metrics["final_equity"]


@pytest.mark.parametrize(
    ("kind", "arguments", "message"),
    [
        ("backtest", {"pair": "BTC"}, "`pair`: there is no 'BTC'; choose from DATA"),
        ("backtest", {"traces": "rsi"}, "choose from fast, slow"),
        ("backtest", {"start": "2030"}, "no candle lies within"),
        ("backtest", {"end": "soon"}, "`end`: 'soon' is not a time"),
        ("sweep", {"x": "quick"}, "there is no 'quick'"),
        ("sweep", {"metric": "luck"}, "`metric`: there is no 'luck'"),
    ],
)
def test_a_mistake_in_a_plot_is_named(frame, kind, arguments, message):
    with pytest.raises(lockstep.InputError, match=message):
        RUNS[kind](frame).plot(**arguments)


def test_only_plots_need_matplotlib(csv):
    script = f"""
import sys
sys.modules["matplotlib"] = None
import lockstep
result = lockstep.backtest("ema_cross", {str(csv)!r})
print(len(result.traces), result._repr_html_()[:4])
result.plot()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "3000 <div\n"
    assert done.stderr.endswith("pip install matplotlib, or Lockstep with its extra [plot]\n")


@pytest.mark.parametrize("name", [*_native.keywords, "Backtester"])
def test_the_signature_and_the_help_have_every_keyword(name):
    function = getattr(lockstep, name)
    keywords = set(_native.keywords.get(name, _native.keywords["evaluate"])) - {"set"}
    if name == "backtest_signals":
        keywords -= {"strategy", "params", "columns"}
    assert keywords <= set(inspect.signature(function).parameters)
    assert "timezone: Of times that name none" in pydoc.render_doc(function)


@pytest.mark.parametrize("name", ["backtest", "montecarlo", "optimize", "walkforward"])
def test_the_defaults_in_a_signature_are_the_engines(frame, name):
    function = getattr(lockstep, name)
    parameters = inspect.signature(function).parameters.values()
    defaults = {one.name: one.default for one in parameters if one.kind is one.KEYWORD_ONLY}
    shown = [defaults[key] for key in ("fee", "cash", "backend", "refresh", "long_only", "start")]
    assert shown == [0.001, 10_000, "auto", "1d", False, None]
    given, plain = (
        function("ema_cross", frame[:300], **defaults),
        function("ema_cross", frame[:300]),
    )
    for key in ("digest", "terms", "pair_list"):
        assert given.json[key] == plain.json[key]
