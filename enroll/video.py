"""Opening video with OpenCV, quietly and upright."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from cascades.arrays import Array
from cascades.errors import LiveRecogError

_TIMEOUT_MS = 5000  # OpenCV's own is 30 s, and can only be changed at opening
_MOST_BAD_FRAMES, _LONGEST_SKIP_S = 2000, 1.0  # passed over, in search of a readable one
# A file's count of its frames is an estimate, and includes any that an editor has trimmed.
_FEWEST_OF_LISTED = 0.9
_log = logging.getLogger("live_recog.video")


class DamagedVideo(LiveRecogError):
    """Raised after the last frame that could be read."""


def silence_opencv() -> None:
    """OpenCV and FFmpeg print what they fail to open, and a stream's URL may hold a password."""
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def open_video(address: str, threads: int = 0) -> cv2.VideoCapture:
    """A file or a stream. Check `isOpened()`. With 0 `threads`, FFmpeg takes one a core."""
    silence_opencv()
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


@contextmanager
def video_frames(
    address: str, shown_as: str, threads: int = 0
) -> Iterator[tuple[Iterator[Array], float]]:
    """A finite video's BGR frames, and its frame rate. Damaged frames are passed over."""
    capture = open_video(address, threads)

    def read_on() -> tuple[Array | None, int]:
        """The next picture, if any, and how many reads failed before it."""
        until = time.monotonic() + _LONGEST_SKIP_S
        for failures in range(_MOST_BAD_FRAMES):
            readable, picture = capture.read()
            if readable:
                return picture, failures
            if time.monotonic() > until:
                break
        return None, 0

    def frames(picture: Array | None, lost: int) -> Iterator[Array]:
        count, listed = 0, capture.get(cv2.CAP_PROP_FRAME_COUNT)
        while picture is not None:
            yield picture
            picture, failures = read_on()
            count, lost = count + 1, lost + failures
        if lost:
            raise DamagedVideo(
                f"{shown_as} is damaged: {lost} of its frames could not be read. Copy it again."
            )
        if count < _FEWEST_OF_LISTED * listed - 1:
            _log.warning(
                "%s lists %d frames, but has %d. It may be cut off or damaged.",
                shown_as,
                listed,
                count,
            )

    try:
        first, lost = read_on()
        if first is None:
            raise LiveRecogError(f"{shown_as} is not a video that can be played. Check the file.")
        yield frames(first, lost), frame_rate(capture)
    finally:
        capture.release()
