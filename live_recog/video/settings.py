"""A named camera, and how it is mounted."""

import re
from dataclasses import dataclass

import cv2

from cascades.arrays import Array
from cascades.detection import shrink
from cascades.errors import LiveRecogError
from cascades.pose import Box
from enroll.video import stretched

DEFAULT_CAMERA = "camera"

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass(frozen=True)
class Scene:
    """Where to look for faces, in pixels of the upright picture."""

    smallest_face: int | None = None
    ignore: tuple[Box, ...] = ()

    def ignores(self, point: complex) -> bool:
        return any(
            0 <= point.real - x < w and 0 <= point.imag - y < h for x, y, w, h in self.ignore
        )


@dataclass(frozen=True)
class CameraSettings:
    source: str
    name: str = DEFAULT_CAMERA
    rotate: int = 0
    """Degrees clockwise that make its picture upright."""
    aspect: tuple[int, int] | None = None
    """The true width and height of its picture, as a ratio, before it is rotated."""
    resolution: tuple[int, int] | None = None
    """A device is asked for this. Anything larger is shrunk to fit it."""
    scene: Scene = Scene()
    is_configured: bool = False
    """Whether it has a lasting name from a configuration file."""

    def __post_init__(self) -> None:
        if self.rotate not in (0, *_TURNS):
            raise LiveRecogError(f"Cannot rotate by {self.rotate}. Use 90, 180 or 270.")
        if self.aspect and not 1 / 8 <= self.aspect[0] / self.aspect[1] <= 8:
            raise LiveRecogError("No camera has that aspect. Give its true shape, such as 16:9.")

    @property
    def alters_pictures(self) -> bool:
        return bool(self.rotate or self.aspect or self.resolution)

    def upright(self, picture: Array) -> Array:
        if self.aspect:
            height, width = picture.shape[:2]
            picture = stretched(picture, self.aspect[0] / self.aspect[1] * height / width)
        if self.resolution:
            room = (
                most / now for most, now in zip(self.resolution, picture.shape[1::-1], strict=True)
            )
            picture = shrink(picture, min(*room, 1.0))
        return cv2.rotate(picture, _TURNS[self.rotate]) if self.rotate else picture


def pair_of(typed: str | None, example: str) -> tuple[int, int] | None:
    """Two numbers, as in 16:9 or 1280x720."""
    if typed is None:
        return None
    if found := re.fullmatch(r"([1-9]\d{0,3}) ?[:x\u00d7] ?([1-9]\d{0,3})", typed.strip().lower()):
        return int(found[1]), int(found[2])
    raise LiveRecogError(f"{typed} is not a width and a height. Write it as in {example}.")
