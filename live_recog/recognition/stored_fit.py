"""A gallery's codes and templates, read from its cache where they are still good.

A large gallery keeps its fit in its file. Snapshots that were added since are worked in exactly,
at a small cost. After any is removed or set aside, it is fitted afresh, a batch at a time.
"""

import zlib
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from cascades.arrays import Array
from enroll.cache import cached_codes, cached_fit, store_codes, store_fit
from enroll.gallery import Gallery
from enroll.people import Person
from live_recog.eigenfaces.background import CHANNELS
from live_recog.eigenfaces.templates import (
    MANY_SNAPSHOTS,
    Inverses,
    Templates,
    add_snapshots,
    fit_many,
    fit_templates,
    mean_codes,
)
from live_recog.recognition.model import Model

MOST_UNSTORED = 100
"""Snapshots that each start may have to work in, before the fit is stored again."""

_BATCH = 256  # snapshots to measure, or people to fit, at a time
_SHARED = 0  # the key of the inverses, which is no person's id


def codes_of(gallery: Gallery, model: Model, snapshot_ids: Sequence[int]) -> Array:
    """(n, code_size) float16. Any that the cache lacks are measured, and put in it."""
    background = model.background
    missing = {id_: row for row, id_ in enumerate(snapshot_ids)}
    codes = np.empty((len(snapshot_ids), background.code_size), "<f2")
    for id_, code in cached_codes(gallery.database, model.version, snapshot_ids):
        if len(code) == codes[0].nbytes:
            codes[missing.pop(id_)] = np.frombuffer(code, "<f2")
    stale = list(missing)
    for start in range(0, len(stale), _BATCH):
        batch = stale[start : start + _BATCH]
        codes[[missing[id_] for id_ in batch]] = fresh = background.encode(gallery.portraits(batch))
        keep_codes(gallery, model, batch, fresh)
    return codes


def keep_codes(gallery: Gallery, model: Model, snapshot_ids: Sequence[int], codes: Array) -> None:
    entries = (code.tobytes() for code in codes.astype("<f2"))
    store_codes(gallery.database, model.version, dict(zip(snapshot_ids, entries, strict=True)))


def batches_of(
    gallery: Gallery, model: Model, people: Sequence[Person]
) -> Iterator[tuple[Array, Array]]:
    """The codes and the counts of some people after another."""
    for start in range(0, len(people), _BATCH):
        own = [person.in_use for person in people[start : start + _BATCH]]
        yield codes_of(gallery, model, list(chain(*own))), np.array(list(map(len, own)))


def gallery_templates(
    gallery: Gallery, model: Model, people: Sequence[Person], revision: str | None
) -> Templates:
    """For `people`, who each have a snapshot in use, as they were read at that `revision`."""
    own, background = [person.in_use for person in people], model.background
    ids, counts = list(chain(*own)), np.array(list(map(len, own)), int)
    if len(ids) < MANY_SNAPSHOTS:
        return fit_templates(codes_of(gallery, model, ids), counts, background)
    keys = {person.id: _key(model, each) for person, each in zip(people, own, strict=True)}
    templates = Templates.blank(counts, background)
    inverses, fitted_ids, stored = _read(gallery, model, keys, templates)
    added = sorted(set(ids) - fitted_ids)
    if not inverses or len(added) >= MANY_SNAPSHOTS or len(ids) != len(fitted_ids) + len(added):
        added, inverses = ids, fit_many(batches_of(gallery, model, people), templates, background)
    else:
        changed = np.flatnonzero(~stored)
        batches = batches_of(gallery, model, [people[row] for row in changed.tolist()])
        for start, batch in zip(range(0, len(changed), _BATCH), batches, strict=True):
            templates.means[changed[start : start + _BATCH]] = mean_codes(*batch, background)
        add_snapshots(templates, inverses, codes_of(gallery, model, added), changed, background)
    if len(added) > MOST_UNSTORED:
        store_fit(gallery.database, revision, _entries(model, keys, templates, inverses, ids))
    return templates


def _key(model: Model, snapshot_ids: Sequence[int]) -> int:
    """An entry is good only for the model and the snapshots that it was made from."""
    return zlib.crc32(repr((model.background.code_size, snapshot_ids)).encode(), model.version)


def _entries(
    model: Model, keys: dict[int, int], templates: Templates, inverses: Inverses, ids: list[int]
) -> Iterator[tuple[int, int, bytes]]:
    """A person's is their mean code, then their template. Ids are held with the inverses."""
    shared = [inverses[name].astype("<f4").tobytes() for name in CHANNELS]
    yield _SHARED, _key(model, ()), b"".join([*shared, np.array(ids, "<i8").tobytes()])
    for row, (person_id, key) in enumerate(keys.items()):
        parts = [templates.means[row], *(templates.weights[name][row] for name in CHANNELS)]
        yield person_id, key, np.concatenate(parts, dtype="<f2").tobytes()


def _read(
    gallery: Gallery, model: Model, keys: dict[int, int], templates: Templates
) -> tuple[Inverses, set[int], Array]:
    """Fills in `templates`. Returns the inverses, their snapshots, and which people were found."""
    rows, size = {id_: row for row, id_ in enumerate(keys)}, model.background.code_size
    inverses, ids, stored = Inverses(), set[int](), np.zeros(len(rows), bool)
    for id_, entry in cached_fit(gallery.database, keys | {_SHARED: _key(model, ())}):
        if id_ == _SHARED:
            start = 0
            for name in CHANNELS:
                rank = templates.weights[name].shape[1]
                inverses[name] = np.frombuffer(entry, "<f4", rank**2, start).reshape(rank, rank)
                start += inverses[name].nbytes
            ids = set(np.frombuffer(entry, "<i8", offset=start).tolist())
            continue
        numbers, row = np.frombuffer(entry, "<f2"), rows[id_]
        templates.means[row], stored[row] = numbers[:size], True
        for name in CHANNELS:
            templates.weights[name][row] = numbers[size:][model.background.parts[name]]
    return inverses, ids, stored
