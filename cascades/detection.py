"""What a face detector gives, and the sizes that it is asked for."""

from dataclasses import dataclass
from typing import Protocol

import cv2

from cascades.arrays import Array
from cascades.pose import Pose

_USUAL_MIN_FACE_PX = 48  # below this there is too little to recognise
_MAX_FACES_ACROSS = 84  # so that a 12-megapixel photo is searched down to that size


@dataclass(frozen=True)
class Detection:
    pose: Pose
    faint: bool = False
    """A hunch, worth aligning, but not worth reporting unless it turns out to be a face."""
    sure: bool = False
    """The detector knows a face, even one that the aligner cannot fit."""


class Detector(Protocol):
    tilts: tuple[float, ...]
    """Further angles to search at, for heads that lean."""

    def detect(
        self, grey: Array, min_face_px: float, tilt: float = 0.0, quick: bool = False
    ) -> list[Detection]:
        """Candidates at least about `min_face_px` wide, leaning by `tilt` radians, likeliest first.

        `quick` is for a search that will be repeated in a moment, and may miss a little more.
        """

    def profiles(self, grey: Array, min_face_px: float) -> list[Detection]:
        """Heads that are side on, where `detect` does not give them."""


def min_face_px(picture_shape: tuple[int, ...]) -> float:
    """The smallest face worth a first search."""
    shorter, longer = sorted(picture_shape[:2])
    return max(min(_USUAL_MIN_FACE_PX, shorter / 5), longer / _MAX_FACES_ACROSS)


def shrink(picture: Array, scale: float) -> Array:
    """Reduce without aliasing. Exact halvings come first: OpenCV does those many times faster."""
    size = max(round(picture.shape[1] * scale), 1), max(round(picture.shape[0] * scale), 1)
    while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:
        even = picture[: picture.shape[0] & ~1, : picture.shape[1] & ~1]
        picture = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return picture if picture.shape[1::-1] == size else cv2.resize(picture, size)
