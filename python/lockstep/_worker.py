"""What runs on Dask's workers and its scheduler."""

import tempfile
from pathlib import Path
from typing import Any

from distributed import SchedulerPlugin, WorkerPlugin, get_worker

from lockstep import _native
from lockstep._calls import call_without_data


class Residence(WorkerPlugin):
    """Keeps one job's candles and strategy on a worker."""

    def __init__(
        self, remote_job: bytes, strategy: str, module: bytes, options: dict[str, object]
    ) -> None:
        self._job = (remote_job, strategy, module)
        # Dask gives a worker a task for each of its threads.
        self._options = {"threads": 1, **options}
        self.engine: _native.Worker | Exception = RuntimeError("the worker has not been set up")

    def setup(self, worker: Any) -> None:
        remote_job, strategy, module = self._job
        call = call_without_data(self._options)
        with tempfile.TemporaryDirectory(prefix="lockstep-") as folder:
            file = Path(folder, "strategy.so")
            file.write_bytes(module)
            try:
                self.engine = _native.Worker(call, remote_job, str(file) if module else strategy)
            except (ValueError, RuntimeError) as error:
                # The first task raises the error. Raised here, it would stop the worker starting.
                self.engine = error
        self._job = (b"", strategy, b"")

    def teardown(self, worker: Any) -> None:
        if not isinstance(self.engine, Exception):
            self.engine.stop()


class Janitor(SchedulerPlugin):
    """Clears a job away when its client has gone without doing so."""

    def __init__(self, name: str, client: str) -> None:
        self.name = name
        self._client = client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.loop.add_callback(self._clear, scheduler)

    async def _clear(self, scheduler: Any) -> None:
        scheduler.remove_plugin(self.name)
        if self.name in scheduler.worker_plugins:
            await scheduler.unregister_worker_plugin(None, self.name)


def _engine(worker: Any, name: str) -> _native.Worker:
    residence = worker.plugins[name]
    assert isinstance(residence, Residence)
    if isinstance(residence.engine, Exception):
        raise residence.engine
    return residence.engine


def has_gpu(name: str, dask_worker: Any) -> bool:
    return _engine(dask_worker, name).has_gpu()


def evaluate_chunk(name: str, values: bytes, count: int, period: bytes) -> tuple[bytes, str]:
    return _engine(get_worker(), name).evaluate(values, count, period)
