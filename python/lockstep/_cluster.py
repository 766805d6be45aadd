"""The client's side of a job on Dask."""

import json
import math
import queue
import uuid
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from typing import TYPE_CHECKING, Any

from lockstep._calls import log

if TYPE_CHECKING:
    from distributed import Client

# These options choose what the workers compute on.
_WORKER_OPTIONS = ("backend", "simd", "threads")
# Several chunks for each thread balance the load, and keep a lost chunk small.
_CHUNKS_A_THREAD = 8
_SMALLEST_CHUNK = 16
_LARGEST_CHUNK = 131_072
# A GPU needs a set for each of its threads.
_SMALLEST_CHUNK_FOR_A_GPU = 16_384


def _describe(backends: list[dict[str, Any]]) -> tuple[str, str]:
    counts = Counter(f"{backend['name']} ({backend['detail']})" for backend in backends)
    reasons = {backend["fallback_reason"] for backend in backends} - {None}
    detail = "; ".join(f"{count} chunks on {name}" for name, count in counts.most_common())
    return detail, "; ".join(sorted(reasons))


class Cluster:
    """The engine calls start() once, and then evaluate() for each batch."""

    def __init__(self, client: "Client", options: dict[str, object]) -> None:
        self._client: Any = client
        self._options = options
        self._name = f"lockstep-{uuid.uuid4().hex}"
        self._has_gpu = False
        self.is_started = False

    def start(self, remote_job: bytes, strategy: str, module: bytes) -> None:
        from lockstep._worker import Janitor, Residence, has_gpu

        # The scheduler hands a plugin to each worker once, and also to those that join later.
        self.is_started = True
        if not self._client.nthreads():
            log(True, "the Dask cluster has no worker yet, so the job waits for one")
        self._client.register_plugin(Janitor(self._name, self._client.id), name=self._name)
        plugin = Residence(remote_job, strategy, module, self._options)
        self._client.register_plugin(plugin, name=self._name)
        self._has_gpu = any(self._client.run(has_gpu, self._name, on_error="ignore").values())

    def evaluate(
        self, values: bytes, count: int, period: bytes, is_stopped: Callable[[], bool]
    ) -> tuple[bytes, str, str] | None:
        """Returns each set's metrics and what computed them, or None if it was stopped."""
        from lockstep._worker import evaluate_chunk

        threads = max(1, sum(self._client.nthreads().values()))
        size = math.ceil(count / threads / _CHUNKS_A_THREAD / _SMALLEST_CHUNK) * _SMALLEST_CHUNK
        size = min(max(size, _SMALLEST_CHUNK_FOR_A_GPU if self._has_gpu else 0), _LARGEST_CHUNK)
        width = len(values) // count
        chunks = [
            (self._name, values[first * width : (first + size) * width], min(size, count - first))
            for first in range(0, count, size)
        ]
        futures = [
            self._client.submit(evaluate_chunk, *chunk, period, pure=False) for chunk in chunks
        ]
        ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        results: dict[Any, tuple[bytes, str]] = {}
        try:
            for future in futures:
                future.add_done_callback(ended.put)
            # Each chunk is fetched as it ends, so a lost worker takes no finished work with it.
            while len(results) < len(futures):
                if is_stopped():
                    return None
                with suppress(queue.Empty):
                    future = ended.get(timeout=0.1)
                    try:
                        results[future.key] = future.result(timeout=1)
                    except TimeoutError:
                        ended.put(future)
        finally:
            self._client.cancel(futures)
        ordered = [results[future.key] for future in futures]
        backends = [json.loads(backend) for _, backend in ordered]
        return b"".join(metrics for metrics, _ in ordered), *_describe(backends)

    def close(self) -> None:
        if self.is_started and self._client.status == "running":
            self.is_started = False
            self._client.unregister_worker_plugin(self._name)
            self._client.unregister_scheduler_plugin(self._name)


def cluster_for(
    client: "Client | None", options: Mapping[str, object]
) -> tuple[Cluster | None, dict[str, object]]:
    """The cluster, if there is a client, and the options that are left for this process."""
    if client is None:
        return None, dict(options)
    theirs = {key: value for key, value in options.items() if key in _WORKER_OPTIONS}
    ours = {key: value for key, value in options.items() if key not in theirs}
    return Cluster(client, theirs), ours


def freeing(cluster: Cluster | None) -> AbstractContextManager[object]:
    return closing(cluster) if cluster else nullcontext()
