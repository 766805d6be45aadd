import os
import subprocess

import optuna
import pandas as pd
import pytest
from conftest import cli, random_candles

import lockstep
from lockstep.optuna import OptunaDriver

SPACE = {"fast": "2:40", "slow": "20:200:log", "stop": [0, 0.01], "target": "0:0.1"}


def test_a_study_is_the_programs(frame, csv):
    space = ("--space", "fast=2:40", "slow=20:200:log", "stop=0,0.01", "target=0:0.1")
    expected = cli("optimize", "--data", csv, *space, "--sampler", "de", "--trials", 200)
    study = lockstep.optimize("ema_cross", frame, SPACE, sampler="de", trials=200)
    assert (study.digest, study.verdict) == (expected["digest"], expected["verdict"])
    assert study.trials.sharpe.max() == study.best_metrics["sharpe"]


def test_optunas_trials_go_into_an_ordinary_study(csv, tmp_path):
    file = tmp_path / "study.db"
    settings = {"study": file, "population": 16, "constraint": "fast < slow", "holdout": 0.2}
    driver = OptunaDriver()
    study = lockstep.optimize(
        "ema_cross", csv, SPACE, sampler=driver, trials=70, report=tmp_path / "r.html", **settings
    )
    assert [trial.params for trial in driver.study.trials] == study.trials[list(SPACE)].to_dict(
        "records"
    )
    assert driver.study.best_params == study.best_params
    sets = [f"{name}={value}" for name, value in study.best_params.items()]
    alone = cli("backtest", "--data", csv, "--set", *sets, "--to", study.json["searched"]["to"])
    assert driver.study.best_value == alone["metrics"]["sharpe"]
    assert cli("study", "show", file)["verdict"] == study.verdict
    assert study.json["luck"]["trials"] == 70
    assert "Walk-forward" in (tmp_path / "r.html").read_text()

    fresh = OptunaDriver()
    more = lockstep.optimize(
        "ema_cross", csv, SPACE, sampler=fresh, trials=90, resume=True, **settings
    )
    assert more.trials[:70].equals(study.trials)
    assert len(fresh.study.trials) == len(more.trials) == 90
    words = ["optimize", "--study", file, "--resume", "--trials", "100"]
    refused = subprocess.run([os.environ["LOCKSTEP_PROGRAM"], *words], capture_output=True)
    assert (refused.returncode, b"in Python" in refused.stderr) == (2, True)


def test_optuna_is_told_which_way_each_objective_goes(frame):
    driver = OptunaDriver()
    lockstep.optimize(
        "ema_cross", frame, SPACE, sampler=driver, objective="sharpe,max_drawdown", trials=20
    )
    assert [direction.name for direction in driver.study.directions] == ["MAXIMIZE", "MINIMIZE"]
    assert all(trial.values[1] > 0 for trial in driver.study.best_trials)
    with pytest.raises(lockstep.InputError, match="directions"):
        lockstep.optimize(
            "ema_cross",
            frame,
            SPACE,
            sampler=OptunaDriver(optuna.create_study(direction="minimize")),
        )


class Listed:
    def __init__(self, *batches):
        self.batches = iter(batches)
        self.told = []

    def start(self, space, goals, earlier):
        self.told += earlier

    def ask(self, count):
        batch = next(self.batches, [])
        if isinstance(batch, Exception):
            raise batch
        return [{"fast": fast} for fast in batch]

    def tell(self, outcomes):
        self.told += outcomes


def test_any_optimiser_plugs_in_and_its_failure_loses_no_trial(frame, tmp_path):
    def search(sampler, data=frame, **more):
        return lockstep.optimize(
            "ema_cross", data, {"fast": "2:20"}, sampler=sampler, study=tmp_path / "s.db", **more
        )

    with pytest.raises(ZeroDivisionError):
        search(Listed([3, 4], ZeroDivisionError()))
    resumed = Listed([5])
    assert list(search(resumed, resume=True).trials.fast) == [3, 4, 5]
    assert [outcome.params["fast"] for outcome in resumed.told] == [3, 4, 5]
    with pytest.raises(lockstep.InputError, match="outside"):
        search(Listed([21]), resume=True)
    with pytest.raises(lockstep.InputError, match="has changed"):
        search(Listed([6]), random_candles(3000, seed=2), resume=True)


def test_optuna_may_be_ahead_after_a_crash_and_may_run_out(frame, tmp_path):
    def search(optuna_study, **more):
        driver = OptunaDriver(optuna_study)
        space = {"fast": [3, 5, 8, 13]}
        return lockstep.optimize("ema_cross", frame, space, sampler=driver, resume=True, **more)

    with pytest.raises(lockstep.InputError, match="directions"):
        search(optuna.create_study(), study=tmp_path / "s.db")
    assert not (tmp_path / "s.db").exists()
    grid = optuna.samplers.GridSampler({"fast": [3, 5, 8, 13]})
    ahead = optuna.create_study(sampler=grid, direction="maximize")
    seen = list(search(ahead, trials=3).trials.fast)
    fast = list(search(ahead, trials=4, study=tmp_path / "s.db").trials.fast)
    assert (fast[:3], sorted(fast)) == (seen, [3, 5, 8, 13])
    assert len(ahead.trials) == 4


def test_sweeps_and_batches_count_against_a_later_study(frame, csv):
    lockstep.sweep("ema_cross", csv, {"fast": range(2, 12)})
    with lockstep.Backtester("ema_cross", frame) as backtester:
        for fast in (20, 21, 20):
            backtester.evaluate([{"fast": fast}])
    study = lockstep.optimize("ema_cross", frame, SPACE, trials=50)
    assert (study.json["earlier"]["trials"], study.json["luck"]["trials"]) == (12, 62)


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"train": pd.Timedelta(days=30), "test": "20d"}, ("--train", "30d", "--test", "20d")),
        ({"anchored": True, "embargo": 0}, ("--anchored", "--embargo", 0)),
        ({"kfold": 3, "sampler": "de"}, ("--kfold", 3, "--sampler", "de")),
    ],
)
def test_a_walk_forward_is_the_programs(frame, csv, tmp_path, monkeypatch, keywords, flags):
    monkeypatch.setenv("LOCKSTEP_SEARCHES", "off")
    search = ("--space", "fast=2:40", "--set", "slow=50", "--trials", 16)
    expected = cli("walkforward", "--data", csv, *search, *flags, "--out", tmp_path / "equity.csv")
    walk = lockstep.walkforward(
        "ema_cross", {"ABC/USDT": frame}, {"fast": "2:40"}, {"slow": 50}, trials=16, **keywords
    )
    assert walk.json == expected
    written = pd.read_csv(tmp_path / "equity.csv", parse_dates=["time"])
    assert list(walk.equity.items()) == list(zip(written.time, written.equity, strict=True))
    assert walk.windows.test_start.to_dict() == written.groupby("window").time.first().to_dict()
    last, row = expected["windows"][-1], walk.windows.iloc[-1]
    assert row.fast == last["params"]["fast"]
    assert row.sharpe == last["test_metrics"]["sharpe"]
    assert row.train_sharpe == last["train_metrics"]["sharpe"]


def test_a_window_without_a_winner_has_no_parameters(frame):
    frame.iloc[:1600, :4] = 100
    walk = lockstep.walkforward("ema_cross", frame, {"fast": "2:20"}, trials=8)
    assert list(walk.windows.fast.isna()[[1, 6]]) == [True, False]
    assert (walk.windows.trades[1], walk.equity.iloc[0]) == (0, 10_000)
    assert "<td>none</td>" in walk._repr_html_()


def test_a_walk_forward_names_what_it_cannot_do(frame):
    with pytest.raises(lockstep.InputError, match="run the program with --policy"):
        lockstep.walkforward("ema_cross", frame, policy="paper.toml")
    with pytest.raises(lockstep.InputError, match="only the engine's own"):
        lockstep.walkforward("ema_cross", frame, sampler="optuna")
    with pytest.raises(lockstep.InputError, match="`kfold` sets the windows; leave out `train`"):
        lockstep.walkforward("ema_cross", frame, kfold=3, train="30d")
