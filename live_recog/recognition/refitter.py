"""A recogniser from a gallery file, kept fresh as the gallery changes."""

import logging
import threading
import time
from dataclasses import replace

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.code_cache import cached_codes, store_codes
from enroll.gallery import Gallery
from enroll.people import NotEnrolled, Person
from live_recog.eigenfaces.features import ASYMMETRY, TEXTURE_SIZE
from live_recog.recognition.model import Model
from live_recog.recognition.recogniser import DEFAULT_STRICTNESS, Recogniser, Rejection

_log = logging.getLogger(__name__)
_BATCH = 256
_POLL_S = 0.5


def gallery_codes(gallery: Gallery, model: Model) -> tuple[list[Person], Array]:
    """Everyone, and a float16 code for each of their snapshots that is in use, in that order."""
    while True:
        people = gallery.people()
        try:
            return people, _codes(gallery, model, [id_ for each in people for id_ in each.in_use])
        except NotEnrolled:
            continue  # another program removed a snapshot meanwhile


def _codes(gallery: Gallery, model: Model, snapshot_ids: list[int]) -> Array:
    background = model.background
    missing = {id_: row for row, id_ in enumerate(snapshot_ids)}
    codes = np.empty((len(snapshot_ids), background.code_size), "<f2")
    for id_, code in cached_codes(gallery.database, model.version):
        if id_ in missing and len(code) == codes[0].nbytes:
            codes[missing.pop(id_)] = np.frombuffer(code, "<f2")
    stale = list(missing)
    for start in range(0, len(stale), _BATCH):
        batch = stale[start : start + _BATCH]
        codes[[missing[id_] for id_ in batch]] = background.encode(
            list(map(gallery.portrait, batch))
        )
        fresh = {id_: codes[missing[id_]].tobytes() for id_ in batch}
        store_codes(gallery.database, model.version, fresh)
    return codes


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
                self._fitted = state, self._fit()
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
        everyone, codes = gallery_codes(self.gallery, self.model)
        people = [person for person in everyone if person.in_use]
        fitted = Recogniser.fit(
            self.model,
            [person.name for person in people],
            [len(person.in_use) for person in people],
            codes,
            self.current_strictness(),
            gallery_rejections(self.gallery, self.model),
        )
        return replace(fitted, people={person.name: person for person in everyone})

    def _poll(self) -> None:
        try:
            self.fresh()
        except LiveRecogError as error:
            if str(error) != self._complaint:
                _log.warning("%s", error)
            self._complaint = str(error)
