"""Several cameras as one picture, for a window or a video that knows only one."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.detection import shrink
from cascades.pose import Pose
from live_recog.overlay.text import INK, paste, paste_centred, text_picture
from live_recog.pipeline import Listener
from live_recog.results import FrameResult, Sighting
from live_recog.video.frame import Frame

TILED_FPS = 15.0

_WIDTH_PX, _HEIGHT_PX = 1280, 800


class Tiles(Listener):
    def __init__(self, cameras: Sequence[str], listeners: Sequence[Listener]) -> None:
        self._listeners, self._indices = listeners, count()
        self._latest: dict[str, FrameResult | None] = dict.fromkeys(cameras)
        self._across = math.ceil(math.sqrt(len(cameras)))
        self._down = math.ceil(len(cameras) / self._across)
        self._width = _WIDTH_PX // self._across
        self._height = min(self._width * 3 // 4, _HEIGHT_PX // self._down)
        self._due = 0

    def on_frame(self, result: FrameResult) -> None:
        self._latest[result.camera], tick = result, int(result.frame.time_s * TILED_FPS)
        if tick >= self._due:
            self._due, whole = tick + 1, self._whole(tick / TILED_FPS)
            for listener in self._listeners:
                listener.on_frame(whole)
            self.finished = any(listener.finished for listener in self._listeners)

    def on_end(self, camera: str) -> None:
        self._latest[camera] = FrameResult(Frame.blank(0, 0, "It has ended."), ())

    def _whole(self, time_s: float) -> FrameResult:
        canvas = np.empty((self._down * self._height, self._across * self._width, 3), np.uint8)
        cv2.rectangle(canvas, (0, 0), canvas.shape[1::-1], INK, -1)
        faces: list[Sighting] = []
        for number, (name, result) in enumerate(self._latest.items()):
            left, top = number % self._across * self._width, number // self._across * self._height
            tile = canvas[top : top + self._height, left : left + self._width]
            if result and not result.frame.notice:
                scale, corner = _fill(tile, result.frame.bgr)
                corner += complex(left, top)
                faces += [self._moved(face, number, scale, corner) for face in result.faces]
            else:
                notice = result and result.frame.notice
                for row, line in enumerate(textwrap.wrap(notice or "Starting.", self._width // 9)):
                    paste_centred(tile, text_picture(line, 15), self._height // 2 - 24 + 24 * row)
            paste(tile, text_picture(name, 15), 0, 0)
        faces.sort(key=lambda face: -face.box[2] * face.box[3])
        return FrameResult(Frame.of(next(self._indices), time_s, canvas), tuple(faces))

    def _moved(self, face: Sighting, number: int, scale: float, corner: complex) -> Sighting:
        x, y, width, height = (round(side * scale) for side in face.box)
        return replace(
            face,
            box=(x + round(corner.real), y + round(corner.imag), width, height),
            pose=face.pose and Pose(corner + face.pose.centre * scale, face.pose.axis * scale),
            track=(face.track or 0) * len(self._latest) + number,
        )


def _fill(tile: Array, picture: Array) -> tuple[float, complex]:
    """Returns the picture's scale, and where its corner went."""
    scale = min(tile.shape[0] / picture.shape[0], tile.shape[1] / picture.shape[1])
    fitted = shrink(picture, scale)
    left, top = ((tile.shape[axis] - fitted.shape[axis]) // 2 for axis in (1, 0))
    return scale, complex(*paste(tile, fitted, left, top))
