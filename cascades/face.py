"""An aligned face, and the fixed-size grey crop that the recogniser reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cascades.arrays import Array
from cascades.pose import MEAN_LANDMARKS, Box, Pose, cut

PORTRAIT_PX = 144
PORTRAIT_SPAN = 1.8
"""Face widths across a portrait: the whole head, so that a later crop can be cut differently."""

CROP_PX = 64

_TURNED = (0.11, 0.075)  # the nose tip's shift across and down, in face widths: about 30 degrees


def turnedness(turn: complex | Array) -> Array:
    """0 for a face that is square to the camera. From 1, the turn is why it may go unnamed."""
    return np.asarray(np.hypot(turn.real / _TURNED[0], turn.imag / _TURNED[1]))


SIDE_ON = 2.0
"""The `turnedness` from which too little of a face shows to name it or to enrol it."""


@dataclass(frozen=True, eq=False)
class Portrait:
    """An upright grey picture of one head, and five complex landmarks in its own pixels."""

    grey: Array
    landmarks: Array

    @classmethod
    def take(cls, grey: Array, landmarks: Array) -> Portrait:
        pose = Pose.of(landmarks)
        in_widths = (landmarks - pose.centre) / pose.axis
        inside = in_widths * PORTRAIT_PX / PORTRAIT_SPAN + (PORTRAIT_PX - 1) / 2 * (1 + 1j)
        # Rounded to what the gallery stores, so that a stored face reads exactly as it did live.
        return cls(cut(grey, pose, PORTRAIT_PX, PORTRAIT_SPAN), inside.astype(np.complex64))

    def crop(self, size: int = CROP_PX, span: float = 1.0) -> Array:
        """The normalised (size, size) uint8 crop, `span` face widths across."""
        return cut(self.grey, self.pose, size, span)

    @property
    def shape(self) -> Array:
        """The landmarks in face widths from the face's centre."""
        return np.asarray((self.landmarks - self.pose.centre) / self.pose.axis)

    @cached_property
    def pose(self) -> Pose:
        return Pose.of(self.landmarks)

    @cached_property
    def turn(self) -> complex:
        """How far the nose tip is from the face's centre line and rest height, in face widths."""
        return complex(self.shape[2] - MEAN_LANDMARKS[2])


@dataclass(frozen=True, eq=False)
class Face:
    """A detection after alignment. `fit` is the aligner's log odds that it is a face."""

    pose: Pose
    box: Box
    portrait: Portrait
    fit: float
    sure: bool = False
    """Whether the detector was sure of it."""

    @classmethod
    def at(cls, grey: Array, landmarks: Array, fit: float, sure: bool = False) -> Face:
        pose = Pose.of(landmarks)
        return cls(pose, pose.box(grey.shape), Portrait.take(grey, landmarks), fit, sure)
