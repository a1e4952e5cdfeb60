"""The gallery's own eigenfaces, and what they make of one face: the part that people look at."""

from dataclasses import dataclass

import numpy as np

from cascades.arrays import Array
from cascades.face import CROP_PX
from enroll.gallery import Gallery
from enroll.people import NotEnrolled
from live_recog.eigenfaces.basis import Basis
from live_recog.eigenfaces.cover import filled_in
from live_recog.eigenfaces.features import pixels
from live_recog.recognition.model import Model

RANK = 150
# The background counts as this many snapshots: enough to rebuild a stranger from a gallery of one.
_BACKGROUND_WEIGHT = 30.0
_MOST_SNAPSHOTS = 400  # spread evenly over a large gallery; more would not change the picture


@dataclass(frozen=True, eq=False)
class Rebuilt:
    coefficients: Array
    """In standard deviations along each eigenface."""
    pictures: dict[int, Array]
    """For each rank, the face rebuilt from that many eigenfaces, as a uint8 crop."""


def gallery_eigenfaces(gallery: Gallery, model: Model) -> Basis:
    """The snapshots' principal components, on top of the background's."""
    ids = [id_ for person in gallery.people() for id_ in person.in_use]
    try:
        crops = [gallery.portrait(id_).crop() for id_ in ids[:: len(ids) // _MOST_SNAPSHOTS + 1]]
    except NotEnrolled:
        return gallery_eigenfaces(gallery, model)  # another program removed a snapshot meanwhile
    return eigenfaces_over_background(pixels(np.array(crops).reshape(-1, CROP_PX, CROP_PX)), model)


def eigenfaces_over_background(rows: Array, model: Model) -> Basis:
    return model.background.eigenfaces.refitted(rows, _BACKGROUND_WEIGHT, RANK)


def rebuild(basis: Basis, crop: Array, covered: Array, ranks: tuple[int, ...]) -> Rebuilt:
    """What is `covered` is first filled in from the rest."""
    crop = filled_in(crop, covered, basis)
    coefficients = basis.project(pixels(crop))
    pictures = {
        rank: (basis.rebuild(coefficients[:rank]).reshape(crop.shape) * crop.std() + crop.mean())
        .clip(0, 255)
        .astype(np.uint8)
        for rank in ranks
    }
    return Rebuilt(coefficients / basis.spread, pictures)


def as_picture(row: Array) -> Array:
    """An eigenface as a uint8 crop, with zero at mid grey."""
    scaled = 127.5 + 127.5 * row / max(float(np.abs(row).max()), 1e-9)
    return np.asarray(scaled.reshape(CROP_PX, CROP_PX), np.uint8)
