"""Spreads compiled work over threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache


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
        helper.result()
