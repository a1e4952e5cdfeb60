"""Several cameras in one process. Listeners hear all of them on the caller's thread."""

import heapq
import logging
import math
import queue
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress

from cascades.errors import LiveRecogError
from live_recog.pipeline import Pipeline
from live_recog.results import FrameResult
from live_recog.video.frame import Source

_log = logging.getLogger(__name__)

_Item = tuple[Pipeline, FrameResult | Exception | None]
"""A camera's next frame, its failure, or None at its end."""


class CamerasFailed(LiveRecogError):
    """Raised once the other cameras have ended. Each cause has been logged."""


def play_together(cameras: Sequence[tuple[Pipeline, Source]]) -> Generator[FrameResult, None, None]:
    """Until all have ended, or a listener has finished. One that fails does not stop the rest."""
    if len(cameras) == 1:
        yield from cameras[0][0].play(cameras[0][1])
        return
    failed = []
    with ExitStack() as stack:
        feeds = [_items(stack.enter_context(pipeline), source) for pipeline, source in cameras]
        is_live = any(source.live for _, source in cameras)
        merged = _as_they_come(feeds) if is_live else _in_order_of_time(feeds)
        for pipeline, item in stack.enter_context(closing(merged)):
            if isinstance(item, FrameResult):
                yield pipeline.announce(item)
            elif item is None:
                pipeline.end()
            elif isinstance(item, LiveRecogError):
                _log.warning("%s: %s", pipeline.camera, item)
                failed.append(pipeline.camera)
            else:
                raise item
            if pipeline.finished:
                break
    if failed:
        raise CamerasFailed(f"{' and '.join(failed)} failed.")


def _items(pipeline: Pipeline, source: Source) -> Generator[_Item, None, None]:
    try:
        for result in pipeline.labelled(source):
            yield pipeline, result
    except Exception as error:  # dealt with on the caller's thread
        yield pipeline, error
    yield pipeline, None


def _in_order_of_time(feeds: Sequence[Iterator[_Item]]) -> Generator[_Item, None, None]:
    """So that recordings give the same output on every run."""

    def time_s(item: _Item) -> float:
        return item[1].frame.time_s if isinstance(item[1], FrameResult) else -math.inf

    yield from heapq.merge(*feeds, key=time_s)


def _as_they_come(feeds: Sequence[Generator[_Item, None, None]]) -> Generator[_Item, None, None]:
    ready, stop = queue.Queue[_Item](len(feeds)), threading.Event()

    def run(feed: Generator[_Item, None, None]) -> None:
        with closing(feed):
            for item in feed:
                ready.put(item)
                if stop.is_set():
                    return

    threads = [threading.Thread(target=run, args=(feed,), daemon=True) for feed in feeds]
    for thread in threads:
        thread.start()
    try:
        while any(thread.is_alive() for thread in threads) or not ready.empty():
            with suppress(queue.Empty):
                yield ready.get(timeout=0.2)
    finally:
        stop.set()
        while any(thread.is_alive() for thread in threads):
            with suppress(queue.Empty):
                ready.get(timeout=0.05)
