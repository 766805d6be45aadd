"""The benchmark's own working, on small files and without its rivals. No speed is judged here."""

import json
import os
import pathlib
import subprocess
import sys

from conftest import random_candles

ROOT = pathlib.Path(__file__).parents[2]
PROGRAM = os.environ["LOCKSTEP_PROGRAM"]


def bench(*words):
    command = [sys.executable, "-B", "-m", "bench.compare", "--lockstep", PROGRAM, "--json"]
    command += ["--only", "lockstep", "--rounds", "1", *map(str, words)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def cases_of(*words):
    done = bench(*words)
    assert done.returncode in (0, 1) and done.stdout, done.stderr
    return json.loads(done.stdout)["cases"]


def check(case, name):
    return next(each for each in case["checks"] if each["name"] == name)


def test_the_typical_twins_give_equal_digests_in_a_sweep_and_in_a_random_search(tmp_path):
    files = [tmp_path / f"COIN{seed}_USDT-1h.csv" for seed in range(2)]
    for seed, file in enumerate(files):
        random_candles(1500, seed).to_csv(file)
    cases = cases_of("--case", "typical", "shuffled", "--simd", "best", "--typical", *files)
    for case in (cases["typical"], cases["shuffled"]):
        assert [row["contender"].split(", ")[1] for row in case["rows"]] == ["Python", "C++"]
        assert check(case, "Lockstep's digests")["met"]
        assert check(case, "trades in the mean set")["met"]
    assert cases["typical"]["rows"][0]["sets"] == 4096
    assert 4000 < cases["shuffled"]["rows"][0]["sets"] <= 4096


def test_monte_carlo_agrees_with_the_same_program_as_its_baseline(csv):
    cases = cases_of(csv, "--case", "monte_carlo", "--baseline", PROGRAM)
    assert list(cases) == ["monte_carlo, bootstrap", "monte_carlo, gbm"]
    for case in cases.values():
        assert check(case, "distinct results")["met"]
        assert any(each["name"].endswith("over the baseline") for each in case["checks"])


def test_a_baseline_that_draws_other_paths_is_noticed(csv, tmp_path):
    other = tmp_path / "other"
    other.write_text(f'#!/bin/sh\nexec "{PROGRAM}" "$@" --seed 2\n')
    other.chmod(0o755)
    for case in cases_of(csv, "--case", "monte_carlo", "--baseline", other).values():
        assert not check(case, "distinct results")["met"]


def test_a_baseline_that_is_no_program_is_refused(csv):
    done = bench(csv, "--case", "monte_carlo", "--baseline", csv)
    assert done.returncode == 2
    assert f"{csv} failed" in done.stderr
