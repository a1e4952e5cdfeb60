"""Writing frames to a video file."""

import shutil
from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.video import open_video, silence_opencv

_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
# A video can be played only if its index is written at the end, so that much disk is kept free.
_RESERVE_BYTES, _INDEX_BYTES_A_FRAME = 1_000_000, 32


class VideoWriter:
    """The video takes the first frame's size, and keeps the source's clock. Close it after."""

    def __init__(self, path: Path, fps: float, shown_as: Path | None = None) -> None:
        self._path, self._fps, self._shown = path, fps, shown_as or path
        if path.suffix.lower() not in _CODECS:
            raise LiveRecogError(
                f"Cannot write {self._shown}. End its name with {', '.join(_CODECS)}."
            )
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)
        self._first = self._written = 0

    def write(self, picture_bgr: Array, time_s: float) -> None:
        if self._writer is None:
            silence_opencv()
            self._size = (picture_bgr.shape[1] & ~1, picture_bgr.shape[0] & ~1)
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
            self._writer = cv2.VideoWriter(str(self._path.absolute()), codec, self._fps, self._size)
            self._first = self._written = round(time_s * self._fps)
            if not self._writer.isOpened():
                raise LiveRecogError(
                    f"Cannot write {self._shown}. Check its folder and the disk space."
                )
        needed = _RESERVE_BYTES + _INDEX_BYTES_A_FRAME * self._written + picture_bgr.size // 4
        if self._written > self._first and shutil.disk_usage(self._path).free < needed:
            raise LiveRecogError(
                f"The disk is full, so {self._shown} ends after {time_s:.0f} s. Free some space."
            )
        picture_bgr = _letterbox(picture_bgr, *self._size)
        while self._written <= round(time_s * self._fps):
            self._writer.write(picture_bgr)
            self._written += 1

    def close(self) -> None:
        """OpenCV reports no failed write, so the file's frames are counted."""
        if self._writer is None:
            return
        self._writer.release()
        capture = open_video(str(self._path.absolute()))
        capture.set(cv2.CAP_PROP_FORMAT, -1)  # packets, which need no decoding
        stored = sum(1 for _ in iter(capture.grab, False))
        capture.release()
        if stored < self._written - self._first:
            raise LiveRecogError(
                f"Cannot write {self._shown}: the disk did not take it all. Free some disk space."
            )


def _letterbox(picture: Array, width: int, height: int) -> Array:
    if picture.shape[:2] == (height, width):
        return picture
    scale = min(width / picture.shape[1], height / picture.shape[0])
    wide, tall = max(int(picture.shape[1] * scale), 1), max(int(picture.shape[0] * scale), 1)
    left, top = (width - wide) // 2, (height - tall) // 2
    canvas = np.zeros((height, width, 3), np.uint8)
    canvas[top : top + tall, left : left + wide] = cv2.resize(picture, (wide, tall))
    return canvas
