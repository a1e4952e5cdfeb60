"""Using the cores: our own threads for whole pictures, and the libraries' kept out of the way."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Done = TypeVar("Done")

_MAX_WORKERS = 4  # each may hold a decoded photo


@contextmanager
def library_threads_off(opencv: bool = True) -> Iterator[None]:
    """One face is too small a job to share out, and their idle threads spin on a core."""
    before = cv2.getNumThreads()
    if opencv:
        cv2.setNumThreads(0)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        if opencv:
            cv2.setNumThreads(before)


def in_parallel(work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Done]:
    """`map` on several cores, in order, and only a little ahead of the caller."""
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    ahead: deque[Future[Done]] = deque()
    with library_threads_off(), ThreadPoolExecutor(workers) as pool:
        try:
            for item in items:
                ahead.append(pool.submit(work, item))
                if len(ahead) > 2 * workers:
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)
        finally:
            pool.shutdown(cancel_futures=True)
