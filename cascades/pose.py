"""Where a face is in a picture, and the upright square cut from there.

Points are complex numbers, x + iy, so a similarity transform is one multiply and one add.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from cascades.arrays import Array

Box = tuple[int, int, int, int]
"""x, y, width, height in pixels."""

MEAN_LANDMARKS = np.array([-0.21 - 0.14j, 0.21 - 0.14j, 0.10j, -0.18 + 0.29j, 0.18 + 0.29j])
"""Eyes, nose tip and mouth corners of the mean face, left to right, in face widths."""

# The eyes and the middle of the mouth steer the crop. The nose tip swings as the head turns, and
# the mouth's corners spread in a smile.
_ANCHORS = np.array([[1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0.5, 0.5]])
_FIT = np.linalg.pinv(np.stack([np.ones(3), _ANCHORS @ MEAN_LANDMARKS], axis=1)) @ _ANCHORS

# Past this, skipping source pixels no longer shows in the crop.
_MAX_OVERSAMPLING = 4


@dataclass(frozen=True, slots=True)
class Pose:
    """A face's centre, and its `axis`: one face width along the line of the eyes."""

    centre: complex
    axis: complex

    @classmethod
    def of(cls, landmarks: Array) -> Pose:
        """The least-squares fit of the mean face to five landmarks."""
        centre, axis = (_FIT @ landmarks).tolist()
        return cls(centre, axis)

    @property
    def width(self) -> float:
        return abs(self.axis)

    @property
    def landmarks(self) -> Array:
        """The mean face's landmarks at this pose."""
        return np.asarray(self.centre + self.axis * MEAN_LANDMARKS)

    def box(self, picture_shape: tuple[int, ...]) -> Box:
        """The square around the face, cut to the picture."""
        height, width = picture_shape[:2]
        half = self.width / 2
        left, right = (min(max(round(self.centre.real + d), 0), width) for d in (-half, half))
        top, bottom = (min(max(round(self.centre.imag + d), 0), height) for d in (-half, half))
        return left, top, right - left, bottom - top

    def overlaps(self, other: Pose) -> bool:
        """Whether the two are so close that they must be one face, or a face and a part of it."""
        return abs(self.centre - other.centre) < 0.45 * max(self.width, other.width)

    def touches(self, other: Pose) -> bool:
        """Whether the two heads are near enough for one to hide part of the other."""
        return abs(self.centre - other.centre) < 0.7 * (self.width + other.width)


def cut(grey: Array, pose: Pose, size: int, span: float) -> Array:
    """An upright (size, size) uint8 picture, `span` face widths across, free of aliasing."""
    step = pose.axis * span / size
    factor = min(max(round(abs(step)), 1), _MAX_OVERSAMPLING)
    step /= factor
    side = size * factor
    corner = pose.centre - step * (1 + 1j) * (side - 1) / 2
    matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    square = cv2.warpAffine(
        grey, matrix, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return square if factor == 1 else cv2.resize(square, (size, size), interpolation=cv2.INTER_AREA)
