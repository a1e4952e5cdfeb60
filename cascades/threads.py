"""Using the cores: our own threads for whole pictures, and BLAS's kept out of the way.

OpenCV's thread count is left alone: changing it while another thread is inside OpenCV crashes.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController

_MAX_WORKERS = 4  # each may hold a decoded photo

_lock = threading.Lock()
_found: list[list[int]] = []  # by each holder, so the first are the process's own settings


@cache
def _pools() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _set_threads(counts: list[int], now: list[int]) -> None:
    if counts != now:
        for pool, count in zip(_pools(), counts, strict=True):
            pool.set_num_threads(count)
        # Otherwise threadpoolctl ignores every other thread from now on, the caller's included.
        OpenBLASController.clear_controlling_thread()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """One face is too small a job to share, and idle threads spin.

    The setting belongs to the whole process, so the last of several overlapping holders puts it
    back. Do not yield to a caller from within it.
    """
    ones = [1] * len(_pools())
    with _lock:
        _found.append([pool.get_num_threads() for pool in _pools()])
        _set_threads(ones, _found[-1])
    try:
        yield
    finally:
        with _lock:
            _set_threads(_found.pop(), ones)


def workers() -> int:
    return min(os.cpu_count() or 1, _MAX_WORKERS)


def in_parallel[Item, Done](work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Done]:
    """`map` on several cores, in order, and only a little ahead of the caller."""
    ahead: deque[Future[Done]] = deque()
    with ThreadPoolExecutor(workers()) as pool:
        try:
            for item in items:
                ahead.append(pool.submit(one_blas_thread()(work), item))
                if len(ahead) > 2 * workers():
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)
        finally:
            pool.shutdown(cancel_futures=True)
