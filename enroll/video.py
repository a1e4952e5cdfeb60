"""Opening video with OpenCV, quietly and upright."""

import logging
import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError

_TIMEOUT_MS = 5000  # OpenCV's own is 30 s, and can only be changed at opening
_MOST_BAD_FRAMES, _LONGEST_SKIP_S = 2000, 1.0  # passed over, in search of a readable one
# A file's count of its frames is an estimate, and includes any that an editor has trimmed.
_FEWEST_OF_LISTED = 0.9
_LONGEST_FRAME_S = 3600.0  # a longer step in the time stamps is a fault in them
_log = logging.getLogger("live_recog.video")


class DamagedVideo(LiveRecogError):
    """Raised after the last frame that could be read."""


def not_a_video(shown_as: str) -> LiveRecogError:
    return LiveRecogError(f"{shown_as} is not a video that can be played. Check the file.")


def silence_opencv() -> None:
    """OpenCV and FFmpeg print what they fail to open, and a stream's URL may hold a password."""
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # it moved there in OpenCV 4.13


def open_video(address: str, threads: int = 0) -> cv2.VideoCapture:
    """A file or a stream. Check `isOpened()`. With 0 `threads`, FFmpeg takes one a core."""
    if not cv2.videoio_registry.hasBackend(cv2.CAP_FFMPEG):
        raise LiveRecogError(
            'This build of OpenCV cannot play video. Run: pip install "opencv-python==4.11.*"'
        )
    silence_opencv()
    # Otherwise a camera that is slow to open holds up the opening of every other.
    os.environ["OPENCV_FFMPEG_IS_THREAD_SAFE"] = "1"
    timeouts = [
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
        _TIMEOUT_MS,
        cv2.CAP_PROP_READ_TIMEOUT_MSEC,
        _TIMEOUT_MS,
    ]
    capture = cv2.VideoCapture(
        address, cv2.CAP_FFMPEG, [*timeouts, cv2.CAP_PROP_N_THREADS, threads]
    )
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # its default differs between releases
    return capture


def frame_rate(capture: cv2.VideoCapture) -> float:
    """Unsupported reads as 0 or -1, and some streams give their 90 kHz clock."""
    fps = capture.get(cv2.CAP_PROP_FPS)
    return fps if 0 < fps <= 480 else 30.0


def stretched(picture: Array, wider: float) -> Array:
    """With each pixel made that many times wider than it is tall. No side is made shorter."""
    if abs(wider - 1) < 0.02:
        return picture
    return cv2.resize(picture, None, fx=max(wider, 1), fy=max(1 / wider, 1))


class Video:
    """A capture that honours the aspect tag, which OpenCV only reports.

    Without `colour` it may give just the luma plane, at half the cost. That plane's black is
    usually 16, which recognition takes for a slight haze.
    """

    def __init__(self, address: str, threads: int = 0, colour: bool = True) -> None:
        self.capture = capture = open_video(address, threads)
        self.is_open = capture.isOpened()
        is_planar = capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT) == cv2.VideoWriter.fourcc(*"I420")
        # On Windows, FFmpeg's plug-in would print a warning for every such frame.
        if is_planar and not colour and sys.platform != "win32":
            capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        wide, tall = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
        self._wider = wide / tall if 0 < tall / 8 <= wide <= 8 * tall else 1.0
        if capture.get(cv2.CAP_PROP_ORIENTATION_META) in (90, 270):
            self._wider = 1 / self._wider

    def read(self) -> tuple[bool, Array]:
        readable, picture = self.capture.read()
        return readable, stretched(picture, self._wider) if readable else picture

    def release(self) -> None:
        self.capture.release()


class Timed(NamedTuple):
    picture: Array
    time_s: float


@contextmanager
def timed_frames(
    address: str, shown_as: str, threads: int = 0, colour: bool = True, most_fps: float = math.inf
) -> Iterator[tuple[Iterator[Timed], float]]:
    """A finite video's BGR frames at their own times, and its frame rate. Damaged frames are passed
    over. So are those beyond `most_fps`, which are then spared their conversion to BGR.
    """
    video = Video(address, threads, colour)
    capture, fps = video.capture, frame_rate(video.capture)
    step = max(round(fps / most_fps), 1)

    def read_on(wanted: bool = True) -> tuple[Array | None, int]:
        """The next picture, if any, and how many reads failed before it."""
        until = time.monotonic() + _LONGEST_SKIP_S
        for failures in range(_MOST_BAD_FRAMES):
            readable, picture = video.read() if wanted else (capture.grab(), np.empty(0))
            if readable:
                return picture, failures
            if time.monotonic() > until:
                break
        return None, 0

    def frames(picture: Array | None, lost: int) -> Iterator[Timed]:
        count, listed = 0, capture.get(cv2.CAP_PROP_FRAME_COUNT)
        time_s, stamp_s = 0.0, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        while picture is not None:
            if count % step == 0:
                yield Timed(picture, time_s)
            picture, failures = read_on((count + 1) % step == 0)
            count, lost = count + 1, lost + failures
            # A bare stream has no time stamps, and those of joined files start again.
            before_s, stamp_s = stamp_s, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            time_s += stamp_s - before_s if 0 < stamp_s - before_s < _LONGEST_FRAME_S else 1 / fps
        if lost:
            raise DamagedVideo(
                f"{shown_as} is damaged: {lost} of its frames could not be read. Copy it again."
            )
        if max(count, time_s * fps) < _FEWEST_OF_LISTED * listed - 1:
            _log.warning(
                "%s lists %d frames, but has %d. It may be cut off or damaged.",
                shown_as,
                listed,
                count,
            )

    try:
        first, lost = read_on()
        if first is None:
            raise not_a_video(shown_as)
        yield frames(first, lost), fps / step
    finally:
        video.release()


@contextmanager
def video_frames(
    address: str, shown_as: str, most_fps: float = math.inf
) -> Iterator[tuple[Iterator[Array], float]]:
    """The same, without their times."""
    with timed_frames(address, shown_as, most_fps=most_fps) as (frames, fps):
        yield (frame.picture for frame in frames), fps
