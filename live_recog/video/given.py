"""Frames that a caller hands over: their own `cv2.VideoCapture`, or any iterable of pictures."""

import time
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.video import frame_rate
from live_recog.video.frame import Frame


class GivenFrames:
    """Nothing is read ahead or released, so the caller can go on from where the loop was left."""

    live = False

    def __init__(self, frames: cv2.VideoCapture | Iterable[Array], fps: float) -> None:
        self._on_the_clock = False
        if isinstance(frames, cv2.VideoCapture):
            if not frames.isOpened():
                raise LiveRecogError("That VideoCapture is not open. Check its camera or file.")
            self._on_the_clock = frames.get(cv2.CAP_PROP_FRAME_COUNT) <= 0  # a camera or a stream
            fps, frames = frame_rate(frames), _read_all(frames)
        if isinstance(frames, np.ndarray) and frames.shape[2:] in ((), (3,), (4,)):
            raise LiveRecogError(
                "That is one picture, not a series of frames. Pass it to identify."
            )
        if not isinstance(frames, Iterable):
            raise LiveRecogError("Give a camera number, a path, a URL, a VideoCapture or frames.")
        if not fps > 0:
            raise LiveRecogError(f"The frame rate cannot be {fps}. Pass frames a second.")
        self._pictures, self.fps = frames, fps

    def __iter__(self) -> Iterator[Frame]:
        began, began_at = time.monotonic(), time.time()
        for index, picture in enumerate(self._pictures):
            time_s = time.monotonic() - began if self._on_the_clock else index / self.fps
            captured_at = None if self._on_the_clock else began_at + time_s
            yield Frame.of(index, time_s, picture, captured_at=captured_at)

    def close(self) -> None:
        """They are the caller's to close."""


def _read_all(capture: cv2.VideoCapture) -> Iterator[Array]:
    while (read := capture.read())[0]:
        yield read[1]
