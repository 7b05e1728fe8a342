"""Spreads compiled work over threads."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from threading import Semaphore

MOST_WAIT_S = 0.002  # for a thread that may be busy with another caller's jobs


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(workers: int, process_id: int) -> ThreadPoolExecutor:
    """Kept between generations. A forked child has none of its parent's threads, so it gets its own."""
    return ThreadPoolExecutor(workers, thread_name_prefix="evosweep")


def run_jobs(job: Callable[[int], object], count: int, threads: int | None) -> None:
    """Call `job(0)` to `job(count - 1)` in any order, on `threads` threads or one for each core."""
    threads = threads or usable_cores()
    numbers = iter(range(count))

    def work() -> None:
        try:
            for number in numbers:
                job(number)
        finally:
            for _ in numbers:  # after an error or Ctrl-C, leave nothing for the other threads
                pass

    helpers = [_pool(threads - 1, os.getpid()).submit(work) for _ in range(min(threads, count) - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():  # one that has not begun may be queued behind this very job
            helper.result()


def run_as_made(jobs: Iterable[Callable[[], object]], threads: int) -> None:
    """The other threads begin on the first jobs while this one makes the later ones, and then it joins them.

    Jobs should spend nearly all their time in a kernel. Python that hops between cores runs slower than on one.
    """
    if threads == 1:
        for job in jobs:
            job()
        return
    pool, begun = _pool(threads - 1, os.getpid()), Semaphore(0)
    waiting: list[tuple[Future[object], Callable[[], object]]] = []

    def begin(job: Callable[[], object]) -> object:
        begun.release()
        return job()

    try:
        for job in jobs:
            waiting.append((pool.submit(begin, job), job))
            if len(waiting) < threads:  # or it would wait for the interpreter for as long as the job takes
                begun.acquire(timeout=MOST_WAIT_S)
        for future, job in reversed(waiting):
            if future.cancel():
                job()
    finally:
        running = [future for future, _ in waiting if not future.cancel()]
    for future in running:
        future.result()
