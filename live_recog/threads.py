"""Keeping the libraries' own threads out of the way."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
from threadpoolctl import threadpool_limits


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
