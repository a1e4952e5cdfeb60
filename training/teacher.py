"""Training photos, with landmarks model-labelled by the YuNet detector."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.pose import Pose
from cascades.yunet import YuNetDetector

_MIRRORED_ORDER = [1, 0, 2, 4, 3]
_MAX_SIDE_PX = 288  # YuNet misses larger faces


@dataclass(frozen=True)
class Example:
    grey: Array
    landmarks: Array
    person: str | None
    """None where the set does not say who is who."""


def photos_in(folder: Path) -> list[Path]:
    """The files that `train.txt` lists if the folder has one, otherwise every JPEG."""
    listing = folder / "train.txt"
    if listing.exists():
        return [folder / line for line in listing.read_text().splitlines()]
    return sorted(folder.rglob("*.jpg"))


def read_grey(path: Path) -> Array:
    grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if grey is None:
        raise SystemExit(f"{path} is not a picture. Remove it from the training folder.")
    return grey


def label(folders: list[Path], yunet: Path) -> list[Example]:
    """Each photo's most central face. Averaging with the mirror image steadies the labels."""
    network = YuNetDetector(yunet, min_score=0.7)

    def central(grey: Array) -> Array | None:
        scale = min(_MAX_SIDE_PX / max(grey.shape), 1.0)
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        faces = network.landmarks(small)[0] / scale
        if not len(faces):
            return None
        middle = complex(*grey.shape[::-1]) / 2
        return np.asarray(faces[np.abs(faces.mean(axis=1) - middle).argmin()], complex)

    examples = []
    for folder in folders:
        for path in photos_in(folder):
            grey = read_grey(path)
            plain, mirrored = central(grey), central(grey[:, ::-1].copy())
            if plain is None or mirrored is None:
                continue
            mirrored = mirror_landmarks(mirrored, grey.shape[1])
            if np.abs(plain - mirrored).mean() < 0.08 * Pose.of(plain).width:
                person = None if path.parent == folder else f"{folder.name}/{path.parent.name}"
                examples.append(Example(grey, (plain + mirrored) / 2, person))
    return examples


def mirror_landmarks(landmarks: Array, width_px: int) -> Array:
    return np.asarray((width_px - 1 - landmarks.conj())[_MIRRORED_ORDER])
