"""Photos that the user wants studied, and made-up pictures that are not faces."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.face import PORTRAIT_PX, PORTRAIT_SPAN, Portrait
from cascades.pose import Pose
from enroll.photos import UnreadablePhoto, read_photo
from live_recog.recognition.analyser import FaceAnalyser


@dataclass(frozen=True, eq=False)
class Probe:
    title: str
    crop: Array
    code: Array
    is_face: bool = True


def read_probe(photo: Path, analyser: FaceAnalyser, cropped: bool) -> Probe:
    """The largest face or, if there is none, the middle of the picture."""
    try:
        grey = read_photo(photo)
    except UnreadablePhoto as error:
        raise LiveRecogError(f"Cannot read {photo}: {error}") from None
    for observation in analyser.analyse(grey, cropped):
        if observation.is_face:
            return Probe(photo.name, observation.face.portrait.crop(), observation.code)
    portrait = _middle(grey, min(grey.shape))
    return Probe(photo.name, portrait.crop(), analyser.background.encode([portrait])[0], False)


def non_faces(count: int = 60) -> list[Portrait]:
    """Seeded clouds, and heaps of discs and slabs, which have the statistics of real scenes."""
    rng, side, portraits = np.random.default_rng(0), PORTRAIT_PX, []
    for number in range(count):
        layers = [
            cv2.resize(rng.normal(size=(n, n)), (side, side)) / n**0.6 for n in (3, 6, 12, 24, 48)
        ]
        picture = (128 + 110 * np.sum(layers, axis=0)).clip(0, 255).astype(np.uint8)
        for _ in range(number % 3 * 25):
            (x, y), reach = rng.integers(0, side, 2).tolist(), int(rng.integers(4, 30))
            shade = (int(rng.integers(256)),)
            if number % 2:
                cv2.circle(picture, (x, y), reach, shade, -1, cv2.LINE_AA)
            else:
                cv2.rectangle(picture, (x, y), (x + reach, y + int(rng.integers(4, 60))), shade, -1)
        portraits.append(_middle(picture, side / PORTRAIT_SPAN))
    return portraits


def _middle(grey: Array, width_px: float) -> Portrait:
    centre = complex(grey.shape[1] - 1, grey.shape[0] - 1) / 2
    return Portrait.take(grey, Pose(centre, width_px).landmarks)
