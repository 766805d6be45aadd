import os
import signal
import threading
import time
from pathlib import Path

import dask
import psutil
import pytest
from conftest import DECLARED, random_candles
from distributed import Client, LocalCluster, SchedulerPlugin

import lockstep

GRID = {"fast": range(2, 34), "slow": range(20, 52)}


def local_cluster():
    """Stays on 127.0.0.1. By default Dask serves on every address and probes a public host."""
    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster() as cluster, Client(cluster) as client:
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [one for process in processes for one in process.net_connections()]
        assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}
        yield client


def plugins(client):
    names = client.run(lambda dask_worker: list(dask_worker.plugins))
    return [name for own in names.values() for name in own if name.startswith("lockstep")]


def test_a_portfolio_sweep_has_the_digest_of_one_process(client):
    holed = random_candles(2500, 2)
    data = {"A/USD": random_candles(3000), "B/USD": holed.drop(holed.index[600:700:2])}
    terms = {
        "max_open": 1,
        "pair_order": "volume",
        "estimate_spread": True,
        "tick": 0.01,
        "start": "2024-01-20",
    }
    result = lockstep.sweep("ema_cross", data, GRID, client=client, **terms)
    assert result.backend["name"] == "dask"
    assert result.digest == lockstep.sweep("ema_cross", data, GRID, **terms).digest
    assert plugins(client) == []


def test_switches_and_choices_come_back_from_the_workers(client, frame):
    arguments = (DECLARED, {"A/USDT": frame}, {"size": None, "doubles": [True, False]})
    table = lockstep.sweep(*arguments, client=client).table
    assert table.equals(lockstep.sweep(*arguments).table)
    assert set(table["size"]) == {"small", "medium", "large"}


def test_a_study_has_the_digest_and_the_verdict_of_one_process(client, frame):
    settings = {"sampler": "de", "objective": "worst(sharpe)", "folds": 2, "trials": 192}
    space = {"fast": "2:20", "slow": "21:60"}
    alone = lockstep.optimize("ema_cross", frame, space, **settings)
    spread = lockstep.optimize("ema_cross", frame, space, client=client, **settings)
    assert (spread.digest, spread.verdict) == (alone.digest, alone.verdict)
    assert spread.backend["name"] == "dask"


def test_candles_go_to_each_worker_once(client, frame):
    with lockstep.Backtester("ema_cross", frame, client=client) as backtester:
        backtester.evaluate({"fast": range(2, 100)})
        first = plugins(client)
        backtester.evaluate({"slow": range(2, 100)})
        assert plugins(client) == first
        assert len(first) == 2


def test_a_client_that_leaves_takes_its_candles_with_it(client, frame):
    with Client(client.cluster, set_as_default=False) as guest:
        lockstep.Backtester("ema_cross", frame, client=guest).evaluate({"fast": [5]})
        assert len(plugins(client)) == 2
    deadline = time.monotonic() + 60
    while plugins(client):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_users_header_runs_on_workers(client, frame, header):
    sets = [lockstep.Backtester(header, frame).params] * 40
    assert (
        lockstep.evaluate(header, frame, sets, client=client).digest
        == lockstep.evaluate(header, frame, sets).digest
    )


def test_a_workers_refusal_reaches_the_caller(client, frame):
    with pytest.raises(lockstep.InputError, match="backend"):
        lockstep.sweep("ema_cross", frame, GRID, client=client, backend="abacus")


class Killer(SchedulerPlugin):
    """Kills the first worker that finishes a chunk, and counts the chunks that go back."""

    def __init__(self, pids):
        self.pids = pids
        self.killed = False
        self.again = 0

    def transition(self, key, start, finish, *args, worker=None, **kwargs):
        if (start, finish) == ("processing", "memory") and not self.killed:
            self.killed = True
            os.kill(self.pids[worker], signal.SIGKILL)
        self.again += self.killed and start == "processing" and finish != "memory"


def test_the_chunks_of_a_killed_worker_are_run_again(client):
    frame = random_candles(300_000, step="1min")
    killer = Killer(client.run(os.getpid))
    client.cluster.scheduler.add_plugin(killer)
    result = lockstep.sweep("ema_cross", frame, GRID, client=client, backend="scalar")
    assert killer.killed
    assert killer.again > 0
    assert result.digest == lockstep.sweep("ema_cross", frame, GRID).digest


def test_ctrl_c_frees_the_workers(client, frame):
    client.wait_for_workers(2)
    long_frame = random_candles(1_000_000, step="1min")

    def interrupt():
        while not any(client.processing().values()):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        lockstep.sweep(
            "ema_cross",
            long_frame,
            {"fast": "2:1000", "slow": "2:1000"},
            client=client,
            backend="scalar",
        )
    assert len(lockstep.sweep("ema_cross", frame, GRID, client=client).table) == 1024


def test_a_worker_uses_its_gpu(frame):
    driver = Path(os.environ["LOCKSTEP_PROGRAM"]).parent / "tests/kernels/stand_in"
    if not driver.is_dir():
        pytest.skip("this build has no CUDA back end")
    environment = {"distributed.nanny.pre-spawn-environ.LD_LIBRARY_PATH": str(driver)}
    with dask.config.set(environment), local_cluster() as cluster, Client(cluster) as client:
        result = lockstep.sweep("ema_cross", frame, GRID, client=client)
    assert "chunks on cuda" in result.backend["detail"]
    assert result.digest == lockstep.sweep("ema_cross", frame, GRID).digest
