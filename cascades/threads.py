"""Using the cores: our own threads for whole pictures, and the libraries' kept out of the way."""

import os
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, Literal, TypeVar

import cv2
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Done = TypeVar("Done")

_MAX_WORKERS = 4  # each may hold a decoded photo

_lock = threading.Lock()
_holders: Counter[str] = Counter()
_restorers: dict[str, list[Callable[[], None]]] = {}


@cache
def _blas_pools() -> list[tuple[Any, Any]]:
    pools = ThreadpoolController().select(user_api="blas").lib_controllers
    return [(pool.get_num_threads, pool.set_num_threads) for pool in pools]


@contextmanager
def one_thread(library: Literal["blas", "opencv"]) -> Iterator[None]:
    """Hold a library to one thread. One face is too small a job to share, and idle threads spin.

    The setting belongs to the whole process, so the last of several overlapping holders puts it
    back. Do not yield to a caller from within it.
    """
    pools = _blas_pools() if library == "blas" else [(cv2.getNumThreads, cv2.setNumThreads)]
    with _lock:
        if not _holders[library]:
            _restorers[library] = [partial(write, read()) for read, write in pools]
            for _, write in pools:
                write(1)
        _holders[library] += 1
    try:
        yield
    finally:
        with _lock:
            _holders[library] -= 1
            if not _holders[library]:
                for restore in _restorers.pop(library):
                    restore()


def in_parallel(work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Done]:
    """`map` on several cores, in order, and only a little ahead of the caller."""

    def on_one_core(item: Item) -> Done:
        with one_thread("blas"), one_thread("opencv"):
            return work(item)

    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    ahead: deque[Future[Done]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        try:
            for item in items:
                ahead.append(pool.submit(on_one_core, item))
                if len(ahead) > 2 * workers:
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)
        finally:
            pool.shutdown(cancel_futures=True)
