"""Random work on every core, with results that depend only on the seed."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import cv2
import numpy as np
from threadpoolctl import threadpool_limits


def seeded_map[Item, Done](
    work: Callable[[Item, np.random.Generator], Done], items: Sequence[Item], seed: int
) -> list[Done]:
    """Each item gets its own generator. `work` and the items are copied to other processes."""
    generators = np.random.default_rng(seed).spawn(len(items))
    chunk = len(items) // (16 * (os.cpu_count() or 1)) + 1
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=_use_one_thread) as pool:
        return list(pool.map(work, items, generators, chunksize=chunk))


def _use_one_thread() -> None:
    cv2.setNumThreads(0)
    threadpool_limits(1)
