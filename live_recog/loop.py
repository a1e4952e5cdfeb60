"""The capture loop: frames in, labelled frames out."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait

import cv2

from cascades.pose import Pose, cut
from live_recog.looking import Looker
from live_recog.recognition.recogniser import Recogniser
from live_recog.results import FrameResult
from live_recog.sources.frame import Frame, Source
from live_recog.threads import library_threads_off
from live_recog.tracking.patch import UNCHANGED, patch
from live_recog.tracking.tracker import Tracker

_PATIENCE_S = 0.03  # how long a live frame waits for its own labels


def run_loop(
    source: Source, looker: Looker, recogniser: Callable[[], Recogniser]
) -> Generator[FrameResult, None, None]:
    """`recogniser` is asked on every frame, so that a refitted one takes over at once."""
    # A recording is wanted as fast as can be, and a camera at the least cost.
    with library_threads_off(opencv=source.live), ThreadPoolExecutor(1) as searcher:
        tracker = Tracker(looker, searcher)

        def step(frame: Frame) -> FrameResult:
            return tracker.update(frame, recogniser())

        yield from _keeping_up(source, step) if source.live else map(step, source)


def _keeping_up(source: Source, step: Callable[[Frame], FrameResult]) -> Iterator[FrameResult]:
    """If labelling falls behind, the newest frame goes out with the labels that still fit."""
    working: Future[FrameResult] | None = None
    latest: FrameResult | None = None
    with ThreadPoolExecutor(1) as worker:
        for frame in source:
            if working is not None and working.done():
                latest, working = working.result(), None
            if working is None:
                working = worker.submit(step, frame)
                if wait([working], _PATIENCE_S).done:
                    latest, working = working.result(), None
            yield latest if latest and latest.frame is frame else _carried_over(latest, frame)


def _carried_over(earlier: FrameResult | None, frame: Frame) -> FrameResult:
    if earlier is None or frame.notice or earlier.frame.grey.shape != frame.grey.shape:
        return FrameResult(frame, ())
    kept = []
    for face in earlier.faces:
        x, y, width, height = face.box
        pose = Pose(complex(x + width / 2, y + height / 2), max(width, height))
        if _still_there(earlier.frame, frame, pose):
            kept.append(face)
    return FrameResult(frame, tuple(kept), earlier.withdrawn)


def _still_there(earlier: Frame, frame: Frame, pose: Pose) -> bool:
    """Allows for a small shift, because a patch changes with even a pixel or two of movement."""
    before = patch(earlier.grey, pose)
    if patch(frame.grey, pose) @ before > UNCHANGED:
        return True
    old, new = (cut(f.grey, pose, size, size / 40) for f, size in ((earlier, 32), (frame, 52)))
    x, y = cv2.minMaxLoc(cv2.matchTemplate(new, old, cv2.TM_CCOEFF_NORMED))[3]
    shifted = Pose(pose.centre + pose.axis * complex(x - 10, y - 10) / 40, pose.axis)
    return bool(patch(frame.grey, shifted) @ before > UNCHANGED)
