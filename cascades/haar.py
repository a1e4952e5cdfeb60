"""Rough face positions from OpenCV's Haar cascade (Viola and Jones; Lienhart's alt2 weights).

The settings are loose on purpose, and the aligner removes the false alarms. The cascade's last
stages are left off, because they reject heads that are masked, bearded, turned or tipped.
"""

import cmath
import math
import re
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.detection import Detection, shrink
from cascades.errors import LiveRecogError
from cascades.pose import Pose

_WINDOW_PX = 20
_SCALE_STEP = 1.2
_STAGES = 13  # of 20. It then gives about ten places in a photo, against one or two
_FIRM_HITS = {False: 12, True: 5}  # in a full search and a quick one; a face gives twice that
_PROFILE_STEP, _PROFILE_NEIGHBOURS = (
    1.15,
    2,
)  # the loosest that finds nothing in scenes with no face
_PROFILE_FACE = 0.8  # of its box
_OCTAVE_STEP = 2 ** (1 / 3)
_PADDING = 0.12  # of the shorter side, so that a face which fills the picture is found
_TILT = math.radians(32)  # the cascade itself copes with about half of this
_ENOUGH_SPREAD, _NOISE_SPREAD = 35.0, 4.0  # of grey levels
_LARGE_PIXELS = 1_000_000  # a search takes about 45 bytes for each
_LIFT_SHADOWS = (255 * np.sqrt(np.arange(256) / 255)).astype(np.uint8)

_Hit = tuple[complex, float]
"""A centre and a width. There are hundreds in a photo, so they are kept plain."""


class HaarDetector:
    """Safe to share between threads."""

    tilts: tuple[float, ...] = (_TILT, -_TILT)

    def __init__(self) -> None:
        if not (hasattr(cv2, "CascadeClassifier") and hasattr(cv2, "data")):
            raise LiveRecogError(
                f"Another OpenCV wheel ({getattr(cv2, '__version__', 'broken')}), with no face "
                "cascade, has replaced ours. Uninstall every opencv-* package, then run: "
                'pip install "opencv-python<5"'
            )
        self._per_thread = threading.local()

    def _cascade(
        self, picture: Array, name: str = "frontalface_alt2", stages: int | None = _STAGES
    ) -> cv2.CascadeClassifier:
        """A cascade never frees its working memory, so a large picture gets one of its own."""
        cascades: dict[str, cv2.CascadeClassifier] = (
            vars(self._per_thread) if picture.size < _LARGE_PIXELS else {}
        )
        if name not in cascades:
            flags = cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY
            storage = cv2.FileStorage(_weights(name, stages), flags)
            cascades[name] = cv2.CascadeClassifier()
            cascades[name].read(storage.getFirstTopLevelNode())
        return cascades[name]

    def detect(
        self, grey: Array, min_face_px: float, tilt: float = 0.0, quick: bool = False
    ) -> list[Detection]:
        scale = min(_WINDOW_PX / min_face_px, 1.0)
        small = _with_contrast(shrink(grey, scale))
        pad = min(round(_PADDING * min(small.shape)), 10)
        small = cv2.copyMakeBorder(small, pad, pad, pad, pad, cv2.BORDER_REPLICATE)
        middle = complex(small.shape[1] - 1, small.shape[0] - 1) / 2
        if tilt:
            matrix = cv2.getRotationMatrix2D((middle.real, middle.imag), math.degrees(tilt), 1)
            small = cv2.warpAffine(
                small, matrix, small.shape[::-1], borderMode=cv2.BORDER_REPLICATE
            )
        turn = cmath.exp(1j * tilt)
        groups: list[list[_Hit]] = []
        hits = (
            self._quick_hits(small)
            if quick
            else self._cascade(small).detectMultiScale(small, _SCALE_STEP, 0)
        )
        # Sorted, because OpenCV's threads finish in any order and results must repeat.
        for x, y, side, _ in sorted(tuple(map(int, hit)) for hit in hits):
            centre = middle + (complex(x + side / 2, y + side / 2) - middle) * turn
            hit = (centre - pad * (1 + 1j)) / scale, side / scale
            for group in groups:
                if _same_place(*group[0], *hit):
                    group.append(hit)
                    break
            else:
                groups.append([hit])
        # OpenCV's own grouping drops lone hits, and a face half in shadow often gives only one.
        groups.sort(key=len, reverse=True)
        return [Detection(_mean(group, turn), len(group) < _FIRM_HITS[quick]) for group in groups]

    def profiles(self, grey: Array, min_face_px: float) -> list[Detection]:
        scale, found = min(_WINDOW_PX / min_face_px, 1.0), []
        small = _with_contrast(shrink(grey, scale))
        cascade = self._cascade(small, "profileface", None)
        for mirrored in (False, True):  # it knows only heads that face left
            picture = cv2.flip(small, 1) if mirrored else small
            hits = cascade.detectMultiScale(picture, _PROFILE_STEP, _PROFILE_NEIGHBOURS)
            for x, y, side, _ in sorted(tuple(map(int, hit)) for hit in hits):
                across = small.shape[1] - x - side / 2 if mirrored else x + side / 2
                pose = Pose(
                    complex(across, y + side / 2) / scale, complex(_PROFILE_FACE * side / scale)
                )
                found.append(Detection(pose, sure=True))
        return found

    def _quick_hits(self, picture: Array) -> Iterator[Array]:
        """One octave at a time. Above twice its window, OpenCV tries four times as many places."""
        cascade, largest, scale = self._cascade(picture), (2 * _WINDOW_PX - 4,) * 2, 1
        while min(picture.shape) >= _WINDOW_PX:
            for hit in cascade.detectMultiScale(picture, _OCTAVE_STEP, 0, maxSize=largest):
                yield np.asarray(hit) * scale
            picture, scale = shrink(picture, 0.5), 2 * scale


@cache
def _weights(name: str, stages: int | None) -> str:
    """Read by Python, because OpenCV cannot open every path on Windows."""
    folder = Path(cv2.data.haarcascades)  # type: ignore[attr-defined]
    text = (folder / f"haarcascade_{name}.xml").read_text(encoding="utf-8")
    if stages is None:
        return text
    # Cut as text, since parsing and writing the XML would add a tenth to every start.
    starts = [found.start() for found in re.finditer(r"<_>\s*<maxWeakCount>", text)]
    return text[: starts[stages]] + text[text.index("</stages>") :]


def _with_contrast(grey: Array) -> Array:
    """The cascade skips windows of low contrast, as in haze or against a bright window."""
    lifted = cv2.LUT(grey, _LIFT_SHADOWS)
    mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(lifted))
    if spread >= _ENOUGH_SPREAD:
        return lifted
    gain = _ENOUGH_SPREAD / max(spread, _NOISE_SPREAD)
    return cv2.addWeighted(lifted, gain, lifted, 0, 128 - gain * mean)


def _same_place(centre: complex, width: float, other_centre: complex, other_width: float) -> bool:
    return 0.55 < width / other_width < 1.8 and abs(centre - other_centre) < 0.25 * max(
        width, other_width
    )


def _mean(hits: list[_Hit], turn: complex) -> Pose:
    centres, widths = zip(*hits, strict=True)
    return Pose(sum(centres) / len(hits), sum(widths) / len(hits) * turn)
