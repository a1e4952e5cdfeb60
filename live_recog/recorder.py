"""Writing frames to a video file."""

from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.video import open_video, silence_opencv

_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


def could_be_ours(video: Path) -> bool:
    """Whether a video has the codec that is written here. Phones and cameras use newer ones."""
    capture = open_video(str(video.absolute()))
    codec = int(capture.get(cv2.CAP_PROP_FOURCC))
    capture.release()
    return codec in [cv2.VideoWriter.fourcc(*name) for name in ("FMP4", *_CODECS.values())]


class Recorder:
    """The video takes the first frame's size, and keeps the source's clock. Close it after."""

    def __init__(self, path: Path, fps: float) -> None:
        if path.suffix.lower() not in _CODECS:
            raise LiveRecogError(f"Cannot write {path}. End its name with {', '.join(_CODECS)}.")
        self._path, self._fps = path, fps
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)
        self._written = 0

    def write(self, picture_bgr: Array, time_s: float) -> None:
        if self._writer is None:
            silence_opencv()
            self._size = (picture_bgr.shape[1] & ~1, picture_bgr.shape[0] & ~1)
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
            self._writer = cv2.VideoWriter(str(self._path.absolute()), codec, self._fps, self._size)
            self._written = round(time_s * self._fps)
            if not self._writer.isOpened():
                raise LiveRecogError(f"Cannot write {self._path}. Check that its folder exists.")
        picture_bgr = _letterbox(picture_bgr, *self._size)
        while self._written <= round(time_s * self._fps):
            self._writer.write(picture_bgr)
            self._written += 1

    def close(self) -> None:
        if self._writer is not None:
            self._writer.release()


def _letterbox(picture: Array, width: int, height: int) -> Array:
    if picture.shape[:2] == (height, width):
        return picture
    scale = min(width / picture.shape[1], height / picture.shape[0])
    wide, tall = max(int(picture.shape[1] * scale), 1), max(int(picture.shape[0] * scale), 1)
    left, top = (width - wide) // 2, (height - tall) // 2
    canvas = np.zeros((height, width, 3), np.uint8)
    canvas[top : top + tall, left : left + wide] = cv2.resize(picture, (wide, tall))
    return canvas
