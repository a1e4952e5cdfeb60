"""Opening video with OpenCV, quietly and upright."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from cascades.arrays import Array
from cascades.errors import LiveRecogError

_TIMEOUT_MS = 5000  # OpenCV's own is 30 s, and can only be changed at opening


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
    """A finite video's BGR frames, and its frame rate."""
    capture = open_video(address, threads)

    def frames(picture: Array) -> Iterator[Array]:
        more = True
        while more:
            yield picture
            more, picture = capture.read()

    try:
        readable, first = capture.read()
        if not readable:
            raise LiveRecogError(f"{shown_as} is not a video that can be played. Check the file.")
        yield frames(first), frame_rate(capture)
    finally:
        capture.release()
