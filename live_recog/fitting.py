"""A recogniser from a gallery file, kept fresh as the gallery changes."""

import logging
import threading
import time

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.code_cache import cached_codes, store_codes
from enroll.gallery import Gallery, NotEnrolled, Person
from live_recog.eigenfaces.background import shipped_background
from live_recog.eigenfaces.scoring import Features
from live_recog.recogniser import DEFAULT_STRICTNESS, Recogniser, Veto

_log = logging.getLogger(__name__)
_BATCH = 256
_POLL_S = 0.5


def gallery_codes(gallery: Gallery) -> tuple[list[Person], Array]:
    """Everyone, and a float16 code for each of their snapshots, in that order."""
    while True:
        people = gallery.people()
        try:
            return people, _codes(
                gallery, [id_ for person in people for id_ in person.snapshot_ids]
            )
        except NotEnrolled:
            continue  # another program removed a snapshot meanwhile


def _codes(gallery: Gallery, snapshot_ids: list[int]) -> Array:
    background = shipped_background()
    missing = {id_: row for row, id_ in enumerate(snapshot_ids)}
    codes = np.empty((len(snapshot_ids), background.code_size), "<f2")
    for id_, code in cached_codes(gallery.database, background.recipe):
        if id_ in missing and len(code) == codes[0].nbytes:
            codes[missing.pop(id_)] = np.frombuffer(code, "<f2")
    stale = list(missing)
    for start in range(0, len(stale), _BATCH):
        batch = stale[start : start + _BATCH]
        codes[[missing[id_] for id_ in batch]] = background.encode(
            list(map(gallery.portrait, batch))
        )
        fresh = {id_: codes[missing[id_]].tobytes() for id_ in batch}
        store_codes(gallery.database, background.recipe, fresh)
    return codes


def fit_gallery(gallery: Gallery, features: Features, strictness: float | None) -> Recogniser:
    """With no `strictness`, the gallery's stored one applies."""
    background = shipped_background()
    people, codes = gallery_codes(gallery)
    index = {person.id: row for row, person in enumerate(people)}
    vetoes = [
        Veto(
            no.id,
            index[no.person_id],
            background.signature(background.encode_rows(no.texture[None]))[0],
        )
        for no in gallery.rejections()
        if no.person_id in index
    ]
    if strictness is None:
        strictness = float(gallery.setting("strictness") or DEFAULT_STRICTNESS)
    counts = [len(person.snapshot_ids) for person in people]
    return Recogniser.fit([p.name for p in people], counts, codes, features, strictness, vetoes)


class Refitter:
    """Holds the current recogniser. Safe to share between threads."""

    def __init__(self, gallery: Gallery, features: Features, strictness: float | None) -> None:
        self.gallery, self.features, self.strictness = gallery, features, strictness
        self._lock = threading.Lock()
        self._fitted: tuple[object, Recogniser] | None = None
        self._polled_at = time.monotonic()
        self._poller: threading.Thread | None = None
        self._complaint = ""

    def fresh(self) -> Recogniser:
        """The recogniser for the gallery as it is now, refitted first if need be."""
        with self._lock:
            self.gallery.forget_expired()
            state = (self.gallery.revision(), self.strictness)
            if self._fitted is None or self._fitted[0] != state:
                self._fitted = state, fit_gallery(self.gallery, self.features, self.strictness)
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

    def _poll(self) -> None:
        try:
            self.fresh()
        except LiveRecogError as error:
            if str(error) != self._complaint:
                _log.warning("%s", error)
            self._complaint = str(error)
