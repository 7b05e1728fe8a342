"""A Dask cluster, and scoring a population on it."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from robot.errors import InputError, note
from robot.evolution import Scorer, Scores

CONNECT_S = 10
PATIENCE_S = 5
WAIT_FOR_WORKERS_S = 120


def _keep(scorer: Scorer[Any]) -> Scorer[Any]:
    return scorer


def _score(candidates: Sequence[Any], generation: int, scorer: Scorer[Any]) -> Scores:
    return scorer(candidates, generation)


class Cluster:
    """Dask does a dead worker's job again on another."""

    def __init__(self, client: Any, address: str) -> None:
        self.client, self._address = client, address

    @contextmanager
    def explaining(self, remedy: str) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except (OSError, CancelledError, KilledWorker, ImportError, RuntimeError) as error:
            raise InputError(
                f"{self._address}: the cluster failed ({str(error).strip().splitlines()[0][:200]}). Check that it is "
                f"up, with this version of evosweep on every machine, then {remedy}."
            ) from error

    def seats(self) -> list[str]:
        """Each worker's address, once for each of its threads."""
        while not (threads := self.client.nthreads()):
            note("Waiting for a worker. Start one with: dask worker %s", self._address)
            self.client.wait_for_workers(1, WAIT_FOR_WORKERS_S)
        return [worker for worker, count in threads.items() for _ in range(count)]

    def result(self, future: Any, gives_up: Callable[[], object] = lambda: False) -> Any:
        """None if it gives up waiting."""
        while not gives_up():
            try:
                return future.result(PATIENCE_S)
            except TimeoutError:
                self.seats()  # every worker may have gone
        return None


class ClusterScorer:
    """Gives the same scores as the scorer that it wraps, which should start no threads of its own."""

    def __init__(self, cluster: Cluster, scorer: Scorer[Any]) -> None:
        self._cluster = cluster
        # The maps go to the scheduler once, and from there to each worker once.
        self._scorer = cluster.client.submit(partial(_keep, scorer), pure=False)

    def __call__(self, candidates: Sequence[Any], generation: int) -> Scores:
        scores, cluster = np.empty(len(candidates)), self._cluster
        with cluster.explaining("go on with --resume"):
            seats = cluster.seats()[: len(candidates)]
            batches = len(seats)
            # Neighbours in a population cost about the same, so dealing them out in turn evens out the work.
            jobs = (partial(_score, candidates[first::batches], generation) for first in range(batches))
            # Left to itself, Dask queues every batch on the worker that already holds the maps.
            futures = [
                cluster.client.submit(job, self._scorer, pure=False, workers=[seat], allow_other_workers=True)
                for job, seat in zip(jobs, seats, strict=True)
            ]
            for first, future in enumerate(futures):
                scores[first::batches] = cluster.result(future)
        return scores


async def _shake_hands(address: str) -> None:
    from distributed.comm import connect

    await (await connect(address, CONNECT_S)).close()


@contextmanager
def cluster_at(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise InputError("--scheduler needs Dask. In evosweep's folder, run: pip install '.[cluster]'") from error
    try:
        # A client waits for ever on a port where something else listens, so shake hands first.
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs an event loop
            thread.submit(asyncio.run, asyncio.wait_for(_shake_hands(address), CONNECT_S)).result()
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{address}: no Dask scheduler answers. Start `dask scheduler`, and check its address."
        ) from error
    with client:
        yield Cluster(client, address)
