"""The gallery's own eigenfaces, and what they make of one face: the part that people look at."""

import logging
import threading
from dataclasses import dataclass

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.face import CROP_PX
from enroll.gallery import Gallery
from live_recog.eigenfaces.basis import Basis
from live_recog.eigenfaces.cover import filled_in
from live_recog.eigenfaces.features import pixels
from live_recog.recognition.model import Model
from live_recog.recognition.recogniser import Recogniser
from live_recog.recognition.refitter import retried
from live_recog.results import Observation

RANK = 150
# The background counts as this many snapshots: enough to rebuild a stranger from a gallery of one.
_BACKGROUND_WEIGHT = 30.0
_MOST_SNAPSHOTS = 400  # spread evenly over a large gallery; more would not change the picture
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Rebuilt:
    """One face as a mixture of eigenfaces."""

    basis: Basis
    coefficients: Array
    """In standard deviations along each eigenface."""
    brightness: float
    contrast: float

    @classmethod
    def of(cls, seen: Observation, basis: Basis, model: Model) -> Rebuilt:
        """What texture leaves out as covered is first filled in from the rest."""
        crop = seen.face.portrait.crop()
        if model.features == "texture":
            crop = filled_in(crop, model.background.covered_pixels(seen.code), basis)
        coefficients = basis.project(pixels(crop)) / basis.spread
        return cls(basis, coefficients, float(crop.mean()), float(crop.std()))

    def picture(self, rank: int) -> Array:
        """The uint8 crop, from the mean face and that many eigenfaces."""
        row = self.basis.rebuild((self.coefficients * self.basis.spread)[:rank])
        grey = row.reshape(CROP_PX, CROP_PX) * self.contrast + self.brightness
        return np.asarray(grey.clip(0, 255), np.uint8)


class GalleryEigenfaces:
    """For the gallery's operator only, since they show who is in it.

    They are refitted in the background when the recogniser changes, so that drawing never waits.
    """

    def __init__(self, gallery: Gallery, model: Model) -> None:
        self._gallery, self._model = gallery, model
        self._basis = model.background.eigenfaces
        self._fitted_for: Recogniser | None = None
        self._fitting: threading.Thread | None = None

    def of(self, recogniser: Recogniser) -> Basis:
        if recogniser.classic:
            return recogniser.classic.eigenfaces
        if self._fitted_for is not recogniser and not (self._fitting and self._fitting.is_alive()):
            self._fitted_for, self._fitting = recogniser, threading.Thread(target=self._fit)
            self._fitting.start()
        return self._basis

    def _fit(self) -> None:
        try:
            self._basis = gallery_eigenfaces(self._gallery, self._model)
        except LiveRecogError as error:
            self._basis = self._model.background.eigenfaces
            _log.warning("%s", error)


def gallery_eigenfaces(gallery: Gallery, model: Model) -> Basis:
    """The snapshots' principal components, on top of the background's."""

    def read() -> Array:
        ids = [id_ for person in gallery.people() for id_ in person.in_use]
        return gallery.crops(ids[:: len(ids) // _MOST_SNAPSHOTS + 1])

    return eigenfaces_over_background(pixels(retried(read)), model)


def eigenfaces_over_background(rows: Array, model: Model) -> Basis:
    return model.background.eigenfaces.refitted(rows, _BACKGROUND_WEIGHT, RANK)


def as_picture(row: Array) -> Array:
    """An eigenface as a uint8 crop, with zero at mid grey."""
    scaled = 127.5 + 127.5 * row / max(float(np.abs(row).max()), 1e-9)
    return np.asarray(scaled.reshape(CROP_PX, CROP_PX), np.uint8)
