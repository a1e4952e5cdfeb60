"""Rough face positions from OpenCV's Haar cascade (Viola and Jones; Lienhart's alt2 weights).

The settings are loose on purpose: the aligner and face space remove the false alarms.
"""

import cmath
import math
import threading
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.detection import Detection, shrink
from cascades.errors import LiveRecogError
from cascades.pose import Pose

_WINDOW_PX = 20
_SCALE_STEP = 1.2
_OCTAVE_STEP = 2 ** (1 / 3)
_PADDING = 0.12  # of the shorter side, so that a face which fills the picture is found
_TILT = math.radians(24)  # the cascade itself copes with about half of this
# The cascade skips windows of low contrast, which a face against a bright window has.
_LIFT_SHADOWS = (255 * np.sqrt(np.arange(256) / 255)).astype(np.uint8)


class HaarDetector:
    """Safe to share between threads."""

    tilts: tuple[float, ...] = (_TILT, -_TILT)

    def __init__(self) -> None:
        if not (hasattr(cv2, "CascadeClassifier") and hasattr(cv2, "data")):
            raise LiveRecogError(
                f"Another OpenCV wheel ({getattr(cv2, '__version__', 'broken')}), with no face "
                "cascade, has replaced ours. Uninstall every opencv-* package, then run: "
                'pip install "opencv-python>=4.12,<5"'
            )
        self._per_thread = threading.local()

    def _cascade(self) -> "cv2.CascadeClassifier":
        if not hasattr(self._per_thread, "cascade"):
            folder = Path(cv2.data.haarcascades)  # type: ignore[attr-defined]
            # Read by Python, because OpenCV cannot open every path on Windows.
            text = (folder / "haarcascade_frontalface_alt2.xml").read_text(encoding="utf-8")
            storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
            self._per_thread.cascade = cv2.CascadeClassifier()
            self._per_thread.cascade.read(storage.getFirstTopLevelNode())
        cascade: cv2.CascadeClassifier = self._per_thread.cascade
        return cascade

    def detect(
        self, grey: Array, min_face_px: float, tilt: float = 0.0, quick: bool = False
    ) -> list[Detection]:
        scale = min(_WINDOW_PX / min_face_px, 1.0)
        small = cv2.LUT(shrink(grey, scale), _LIFT_SHADOWS)
        pad = min(round(_PADDING * min(small.shape)), 10)
        small = cv2.copyMakeBorder(small, pad, pad, pad, pad, cv2.BORDER_REPLICATE)
        middle = complex(small.shape[1] - 1, small.shape[0] - 1) / 2
        if tilt:
            matrix = cv2.getRotationMatrix2D((middle.real, middle.imag), math.degrees(tilt), 1)
            small = cv2.warpAffine(
                small, matrix, small.shape[::-1], borderMode=cv2.BORDER_REPLICATE
            )
        turn = cmath.exp(1j * tilt)
        groups: list[list[Pose]] = []
        hits = (
            self._quick_hits(small)
            if quick
            else self._cascade().detectMultiScale(small, _SCALE_STEP, 0)
        )
        # Sorted, because OpenCV's threads finish in any order and results must repeat.
        for x, y, side, _ in sorted(tuple(map(int, hit)) for hit in hits):
            centre = middle + (complex(x + side / 2, y + side / 2) - middle) * turn
            hit = Pose((centre - pad * (1 + 1j)) / scale, float(side) / scale * turn)
            group = next((group for group in groups if _same_place(group[0], hit)), None)
            if group is None:
                groups.append([hit])
            else:
                group.append(hit)
        # OpenCV's own grouping drops lone hits, and a face half in shadow often gives only one.
        return [Detection(_mean(group), faint=len(group) == 1) for group in groups]

    def _quick_hits(self, picture: Array) -> Iterator[Array]:
        """One octave at a time. Above twice its window, OpenCV tries four times as many places."""
        largest, scale = (2 * _WINDOW_PX - 4,) * 2, 1
        while min(picture.shape) >= _WINDOW_PX:
            for hit in self._cascade().detectMultiScale(picture, _OCTAVE_STEP, 0, maxSize=largest):
                yield np.asarray(hit) * scale
            picture, scale = shrink(picture, 0.5), 2 * scale


def _same_place(one: Pose, other: Pose) -> bool:
    near = abs(one.centre - other.centre) < 0.25 * max(one.width, other.width)
    return near and 0.55 < one.width / other.width < 1.8


def _mean(poses: list[Pose]) -> Pose:
    return Pose(sum(p.centre for p in poses) / len(poses), sum(p.axis for p in poses) / len(poses))
