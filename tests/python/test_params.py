"""Switches and choices, which go in and come out as bools and as names."""

import optuna
import pandas as pd
import pytest
from conftest import DECLARED, cli

import lockstep
from lockstep.optuna import OptunaDriver

NAMED = ["size", "level", "doubles"]
SIZES = ["small", "medium", "large"]


@pytest.fixture
def data(frame):
    return {"ABC/USDT": frame}


def typed(values):
    """Keeps True from passing for 1."""
    return [(type(value), value) for value in values]


def test_params_take_and_give_them(data, csv):
    sets = ("--set", "size=large", "level=0.5", "doubles=true")
    expected = cli("backtest", "--strategy", DECLARED, "--data", csv, *sets)
    result = lockstep.backtest(DECLARED, data, {"size": "large", "level": 0.5, "doubles": True})
    assert result.digest == expected["digest"] != lockstep.backtest(DECLARED, data).digest
    assert result.json["params"] == expected["params"]
    assert "size=large level=0.5 doubles=True" in result._repr_html_()


def test_true_is_one_for_a_number_and_no_place_in_a_choice(data):
    assert lockstep.backtest(DECLARED, data, {"unsearched": True}).json["params"]["unsearched"] == 1
    swept = lockstep.sweep(DECLARED, data, {"unsearched": [False, True]})
    assert typed(swept.table.unsearched) == typed([0, 1])
    with pytest.raises(lockstep.InputError, match="size cannot be 'True'; give small, medium or"):
        lockstep.backtest(DECLARED, data, {"size": True})


def test_a_sweep_and_a_batch_take_and_give_them(data, csv):
    grid = ("--grid", "size=small,medium,large", "level=20,-100", "doubles=true,false")
    expected = cli("sweep", "--strategy", DECLARED, "--data", csv, *grid)
    swept = lockstep.sweep(
        DECLARED, data, {"size": None, "level": [20, -100], "doubles": [True, False]}
    )
    assert (swept.digest, swept.best_params) == (expected["digest"], expected["best"]["params"])
    sets = [(size, level, on) for size in SIZES for level in (20, -100) for on in (True, False)]
    assert sorted(swept.table[NAMED].itertuples(index=False, name=None)) == sorted(sets)
    assert swept.table.doubles.dtype == bool
    for given in (swept.table[NAMED], swept.table[NAMED].to_dict("records")):
        assert lockstep.evaluate(DECLARED, data, given).digest == expected["digest"]

    axes = swept.plot(x="size", y="doubles").axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == sorted(SIZES)
    best = swept.table.pivot_table("total_return", "doubles", "size", "max")
    assert (axes.images[0].get_array() == best.to_numpy()).all()
    assert f"<td>{swept.best_params['size']}</td>" in swept._repr_html_()


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ({"size": ["small", "huge"]}, "size cannot be 'huge'; give small, medium or large"),
        ({"level": [1]}, "level cannot be '1'; give 20, -100 or 0.5"),
        ({"doubles": [True, None]}, "doubles cannot be 'None'; give true or false"),
        ({"period": ["long"]}, "period cannot be 'long'"),
        ({"sise": ["small"]}, "did you mean 'size'"),
    ],
)
def test_a_wrong_value_in_a_batch_is_named(data, sets, message):
    with pytest.raises(lockstep.InputError, match=message):
        lockstep.evaluate(DECLARED, data, sets)


def test_trials_and_windows_give_them(data, csv, tmp_path):
    search = ("--spaces", "buy", "--space", "size=medium,large", "--trials", 16)
    expected = cli("optimize", "--strategy", DECLARED, "--data", csv, *search)
    settings = {"space": {"size": ["medium", "large"]}, "spaces": "buy", "trials": 16}
    study = lockstep.optimize(DECLARED, data, **settings)
    assert study.digest == expected["digest"]
    winner = study.trials.to_dict("records")[expected["best"]["trial"] - 1]
    assert typed(winner[name] for name in ("size", "doubles")) == typed(
        expected["best"]["params"][name] for name in ("size", "doubles")
    )
    assert set(study.trials.level) == {20, -100, 0.5}
    assert [axes.get_xlabel() for axes in study.plot().axes[1:4]] == NAMED
    for suffix in ("csv", "h5", "parquet", "zarr"):
        lockstep.write_trials(study.trials, tmp_path / f"trials.{suffix}")
        read = lockstep.read_trials(tmp_path / f"trials.{suffix}")
        pd.testing.assert_frame_equal(read[NAMED], study.trials[NAMED])

    windows = lockstep.walkforward(DECLARED, data, **settings).windows
    assert set(windows["size"]) <= {"medium", "large"}
    assert windows.doubles.dtype == bool


def test_optuna_is_given_them_and_the_declared_steps(data, tmp_path):
    space = dict.fromkeys([*NAMED, "stoploss"])
    settings = {"study": tmp_path / "study.db", "population": 8}
    driver = OptunaDriver()
    study = lockstep.optimize(DECLARED, data, space, sampler=driver, trials=16, **settings)
    asked = driver.study.trials
    assert asked[0].distributions["size"] == optuna.distributions.CategoricalDistribution(SIZES)
    assert typed(asked[0].distributions["doubles"].choices) == typed([False, True])
    assert [{name: one.params[name] for name in NAMED} for one in asked] == study.trials[
        NAMED
    ].to_dict("records")
    assert list(study.trials.stoploss) == [round(one.params["stoploss"], 3) for one in asked]
    for trials, sampler in ((24, driver), (32, OptunaDriver())):
        lockstep.optimize(
            DECLARED, data, space, sampler=sampler, trials=trials, resume=True, **settings
        )
        assert len(sampler.study.trials) == trials
