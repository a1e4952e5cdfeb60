"""How good a snapshot is, what would make it better, and which of many to keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.face import Face, turnedness

SIMILAR_SIZE = 0.7
"""A second face this wide, as a share of the largest, makes it unclear who is meant."""

# Each limit is near the worst few percent of the webcam photos that still recognise well.
_DARK, _BRIGHT = 55, 215
_SMALL_PX = 60
_BLURRED = 0.27
_TURNED = 1.4
_POOR_FIT, _GOOD_FIT = 12.0, 35.0


class Likeness(Protocol):
    """The model's thresholds on the dot product of two signatures."""

    @property
    def same_face(self) -> float: ...

    @property
    def turning_face(self) -> float: ...

    @property
    def same_moment(self) -> float: ...

    @property
    def other_face(self) -> float: ...


@dataclass(frozen=True)
class Quality:
    score: float
    """0 to 1."""
    advice: str | None


def assess(face: Face) -> Quality:
    inner = face.portrait.crop()[8:-8, 8:-8]
    brightness, contrast = (float(value[0, 0]) for value in cv2.meanStdDev(inner))
    sharpness = float(cv2.meanStdDev(cv2.Laplacian(inner, cv2.CV_32F))[1][0, 0]) / (contrast + 1)
    turned = turnedness(face.portrait.turn) / _TURNED
    faults = (
        (brightness < _DARK, "too dark: face the light"),
        (brightness > _BRIGHT, "too bright: move out of the glare"),
        (face.pose.width < _SMALL_PX, "too small: come closer"),
        (sharpness < _BLURRED, "blurred: hold still"),
        (turned > 1, "turned too far: face the camera"),
        (face.fit < _POOR_FIT, "partly hidden: show your whole face"),
    )
    advice = [text for found, text in faults if found]
    score = (
        min(max(face.fit / _GOOD_FIT, 0.1), 1.0) ** 2
        * min(face.pose.width / (1.5 * _SMALL_PX), 1.0)
        * min(max(sharpness / (1.5 * _BLURRED), 0.1), 1.0)
        * 0.7 ** len(advice)
        / float(1 + turned**4)
    )
    return Quality(score, advice[0] if advice else None)


def several_of_similar_size(faces: Sequence[Face]) -> bool:
    """`faces` are largest first."""
    return len(faces) > 1 and faces[1].pose.width >= SIMILAR_SIZE * faces[0].pose.width


def pick_varied(
    signatures: Array, scores: Sequence[float], most: int, same_moment: float
) -> list[int]:
    """Indices of good, varied snapshots, best first, with no near-duplicates."""
    quality = np.array(scores)
    usable = quality >= 0.4 * quality.max()
    likeness = np.zeros(len(quality))
    picked: list[int] = []
    while len(picked) < most and usable.any():
        picked.append(int(np.where(usable, quality * (1 - likeness), -1).argmax()))
        likeness = np.maximum(likeness, signatures @ signatures[picked[-1]])
        usable &= likeness < same_moment
        usable[picked[-1]] = False
    return picked
