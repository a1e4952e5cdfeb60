"""A recogniser from a gallery file, kept fresh as the gallery changes."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.gallery import Gallery
from enroll.people import NotEnrolled, Person
from live_recog.eigenfaces.classic import fit_classic
from live_recog.eigenfaces.features import ASYMMETRY, TEXTURE_SIZE
from live_recog.recognition.model import Model
from live_recog.recognition.recogniser import (
    DEFAULT_STRICTNESS,
    Recogniser,
    Rejection,
    checked_strictness,
)
from live_recog.recognition.stored_fit import batches_of, codes_of, gallery_templates

_log = logging.getLogger(__name__)
_POLL_S = 0.5


def gallery_codes(gallery: Gallery, model: Model) -> tuple[list[Person], Array]:
    """Everyone, and a float16 code for each of their snapshots that is in use, in that order."""

    def read() -> tuple[list[Person], Array]:
        people = gallery.people()
        return people, codes_of(gallery, model, [id_ for each in people for id_ in each.in_use])

    return retried(read)


def retried[Read](read: Callable[[], Read]) -> Read:
    """What `read` gives, once no other program removes a snapshot while it runs."""
    while True:
        with suppress(NotEnrolled):
            return read()


def gallery_rejections(gallery: Gallery, model: Model) -> list[Rejection]:
    background, rejections = model.background, []
    for stored in gallery.rejections():
        texture = stored.texture
        if len(texture) == ASYMMETRY.stop:  # before 0.3.0, it had no coarse difference
            texture = np.pad(texture, (0, TEXTURE_SIZE - len(texture)))
        if len(texture) != TEXTURE_SIZE or not np.isfinite(texture).all():
            _log.warning(
                "A correction for %s is damaged, so it is not used. Make it again.", stored.name
            )
            continue
        signature = background.signature(background.encode_rows(texture[None]))[0]
        rejections.append(Rejection(stored.id, stored.name, signature))
    return rejections


class Refitter:
    """Holds the current recogniser. Safe to share between threads."""

    def __init__(self, gallery: Gallery, model: Model, strictness: float | None) -> None:
        """With no `strictness`, the gallery's stored one applies."""
        self.gallery, self.model, self.strictness = gallery, model, strictness
        self._lock = threading.Lock()
        self._fitted: tuple[object, Recogniser] | None = None
        self._polled_at = time.monotonic()
        self._poller: threading.Thread | None = None
        self._complaint = ""

    def fresh(self) -> Recogniser:
        """The recogniser for the gallery as it is now, refitted first if need be."""
        with self._lock:
            changes = self.gallery.forget_expired(), self.gallery.revision()
            state = changes, self.strictness, self.model
            if self._fitted is None or self._fitted[0] != state:
                self._fitted = state, retried(self._fit)
            return self._fitted[1]

    def latest(self) -> Recogniser:
        """The last one fitted, at once. Calling this also checks for changes, in the background."""
        if self._fitted is None:
            return self.fresh()
        now = time.monotonic()
        if now - self._polled_at > _POLL_S and not (self._poller and self._poller.is_alive()):
            self._polled_at = now
            self._poller = threading.Thread(target=self._poll)
            self._poller.start()
        return self._fitted[1]

    def current_strictness(self) -> float:
        return self.strictness or float(self.gallery.setting("strictness") or DEFAULT_STRICTNESS)

    def _fit(self) -> Recogniser:
        gallery, model = self.gallery, self.model
        revision, everyone, classic = gallery.revision(), gallery.people(), None
        people = [person for person in everyone if person.in_use]
        templates = gallery_templates(gallery, model, people, revision)
        if model.features == "pixels":
            batches = (codes for codes, _ in batches_of(gallery, model, people))
            classic = fit_classic(batches, templates.counts, model.background)
        return Recogniser(
            model,
            tuple(person.name for person in people),
            templates,
            checked_strictness(self.current_strictness()),
            gallery_rejections(gallery, model),
            classic,
            {person.name: person for person in everyone},
        )

    def _poll(self) -> None:
        try:
            self.fresh()
        except LiveRecogError as error:
            if str(error) != self._complaint:
                _log.warning("%s", error)
            self._complaint = str(error)
