"""Several cameras in one process. All are labelled, and heard, on the caller's thread.

A thread for each would be slower: labelling is many small steps, and Python runs one at a time.
"""

import heapq
import logging
import math
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing

from cascades.errors import LiveRecogError
from live_recog.pipeline import Pipeline
from live_recog.results import FrameResult
from live_recog.video.frame import Frame, Source

_log = logging.getLogger(__name__)

# Frames that a live camera may have waiting, so that a burst of work loses none. At 15 frames a
# second, they are a quarter of a second's worth.
_BACKLOG = 4

_Item = tuple[Pipeline, Frame | Exception | None]
"""A camera's next frame, its failure, or None at its end."""


def play_together(cameras: Sequence[tuple[Pipeline, Source]]) -> Generator[FrameResult]:
    """Until all have ended, or a listener has finished. One that fails does not stop the rest."""
    if len(cameras) == 1:
        yield from cameras[0][0].play(cameras[0][1])
        return
    failed = []
    with ExitStack() as stack:
        feeds = [_items(stack.enter_context(pipeline), source) for pipeline, source in cameras]
        live = [source.live for _, source in cameras]
        merged = _as_they_come(feeds, live) if any(live) else _in_order_of_time(feeds)
        for pipeline, item in stack.enter_context(closing(merged)):
            if isinstance(item, Frame):
                yield pipeline.feed(item)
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
        raise LiveRecogError(f"{' and '.join(failed)} failed.")  # each cause has been logged


def _items(pipeline: Pipeline, source: Source) -> Generator[_Item]:
    try:
        for frame in source:
            yield pipeline, frame
    except Exception as error:  # dealt with on the caller's thread
        yield pipeline, error
    yield pipeline, None


def _in_order_of_time(feeds: Sequence[Iterator[_Item]]) -> Generator[_Item]:
    """So that recordings give the same output on every run."""

    def time_s(item: _Item) -> float:
        return item[1].time_s if isinstance(item[1], Frame) else -math.inf

    yield from heapq.merge(*feeds, key=time_s)


def _as_they_come(feeds: Sequence[Generator[_Item]], live: Sequence[bool]) -> Generator[_Item]:
    """The cameras take turns. A live one that falls behind loses its oldest frames, and a
    recording waits.
    """
    changed, stop = threading.Condition(), threading.Event()
    backlogs = [deque[_Item](maxlen=_BACKLOG) for _ in feeds]

    def run(feed: Generator[_Item], backlog: deque[_Item], is_live: bool) -> None:
        with closing(feed):
            for item in feed:
                with changed:
                    changed.wait_for(lambda: is_live or not backlog or stop.is_set())
                    if stop.is_set():
                        return
                    backlog.append(item)
                    changed.notify_all()

    threads = [
        threading.Thread(target=run, args=each, daemon=True)
        for each in zip(feeds, backlogs, live, strict=True)
    ]
    for thread in threads:
        thread.start()
    try:
        playing = len(feeds)
        while playing:
            with changed:
                changed.wait_for(lambda: any(backlogs), 0.2)  # a time-out lets Ctrl-C in on Windows
            for backlog in filter(None, backlogs):
                with changed:
                    item = backlog.popleft()
                    changed.notify_all()
                playing -= item[1] is None
                yield item
    finally:
        stop.set()
        with changed:
            changed.notify_all()
        for thread in threads:
            thread.join()
