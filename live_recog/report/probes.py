"""Photos that the user wants studied, and made-up pictures that are not faces."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.face import PORTRAIT_PX, PORTRAIT_SPAN, Portrait
from cascades.pose import Pose
from cascades.threads import in_parallel
from enroll.intake import VIDEO_SUFFIXES, photo_in_grey
from enroll.photos import files_under
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.report.wording import isolated

MOST_FROM_FOLDER = 12


@dataclass(frozen=True, eq=False)
class Probe:
    title: str
    crop: Array
    code: Array
    faces: int = 1
    """How many were found in the picture. This is the largest."""


def photos_among(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The photos to study, and those that are left out because their folder has too many."""
    photos, left_out = [], []
    for path in paths:
        found = [file for file in files_under(path) if file.suffix.lower() not in VIDEO_SUFFIXES]
        if not found:
            cause = "it is a folder with no photo in it" if path.is_dir() else "it is a video"
            raise LiveRecogError(f"Cannot study {path}: {cause}. Give --probe a photo.")
        photos += found[:MOST_FROM_FOLDER]
        left_out += found[MOST_FROM_FOLDER:]
    return photos, left_out


def read_probes(photos: Iterable[Path], analyser: FaceAnalyser) -> list[Probe]:
    return list(in_parallel(lambda photo: read_probe(photo, analyser), photos))


def read_probe(photo: Path, analyser: FaceAnalyser) -> Probe:
    """The largest face or, if there is none, the middle of the picture."""
    grey, title = photo_in_grey(photo), isolated(photo.name)
    # The detector needs room around a face, so a tight crop is tried whole. Unlike with --cropped,
    # nobody has vouched for it, and it must pass as a face by itself.
    faces = [seen for seen in analyser.analyse(grey) if seen.is_face] or [
        seen for seen in analyser.measure([analyser.finder.whole(grey)]) if seen.is_face
    ]
    if faces:
        return Probe(title, faces[0].face.portrait.crop(), faces[0].code, len(faces))
    portrait = _middle(grey, min(grey.shape))
    return Probe(title, portrait.crop(), analyser.background.encode([portrait])[0], 0)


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
