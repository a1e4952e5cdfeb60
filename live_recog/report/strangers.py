"""Faces of people that a basis has never seen: some who are held out, or shipped stand-ins."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from cascades.arrays import Array
from live_recog.demo.scene import CAST, FACES, STRANGERS
from live_recog.eigenfaces.basis import Basis, fit_basis
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.reconstruction import eigenfaces_over_background
from live_recog.report.material import FEW_FACES, Material
from live_recog.report.probes import Probe, read_probes
from live_recog.report.wording import counted, isolated

_HELD_OUT_EVERY = 8
_FEWEST_KEPT = 2  # people, so the first to be held out is the third
_STAND_INS = 2  # people


@dataclass(frozen=True, eq=False)
class Strangers:
    faces: list[Probe]
    """Empty if nobody could be found who is surely not among the `known`."""
    origin: str
    known: Array
    """(n,) whether each of the material's faces is of someone else."""
    bases: dict[str, Basis]
    """Of the `known` faces."""

    @classmethod
    def of(cls, material: Material, analyser: FaceAnalyser) -> Strangers:
        faces, known = material.faces, np.ones(len(material.rows), bool)
        if len(material.rows) < FEW_FACES or len(faces.names) <= _FEWEST_KEPT:
            found = list(chain(*islice(_stand_ins(material, analyser), _STAND_INS)))
            if found:
                origin = "stand-ins from the ORL database"
                return cls(found, origin, known, bases_of(material, known))
        held_out = np.flatnonzero(faces.people % _HELD_OUT_EVERY == _FEWEST_KEPT)
        # Going by likeness also finds a held-out person who is enrolled under a second name.
        known = ~_alike(material, faces.codes[held_out])
        found = [
            Probe(
                f"a snapshot of {isolated(faces.names[faces.people[row]])}",
                material.crops[row],
                faces.codes[row],
            )
            for row in held_out
            if known.any()
        ]
        origin = f"of {counted(len(set(faces.people[held_out])), 'person')} held out of the basis"
        return cls(found, origin, known, bases_of(material, known))


def bases_of(material: Material, kept: Array) -> dict[str, Basis]:
    """By what they are made of: the `kept` faces alone and, if they are few, a mixture too."""
    rows, bases = material.rows[kept], {}
    yours = f"your {counted(len(rows), 'face')}" if kept.all() else f"{len(rows):,} of your faces"
    if len(rows) > 1:
        own = material.basis if kept.all() else fit_basis(rows)
        if len(own.spread):
            bases[yours] = own
    if len(rows) < FEW_FACES or not bases:
        mixed = f"{yours} mixed with " if len(rows) else ""
        bases[f"{mixed}faces in general"] = eigenfaces_over_background(rows, material.faces.model)
    return bases


def _stand_ins(material: Material, analyser: FaceAnalyser) -> Iterator[list[Probe]]:
    """The photos of each of the demo's people who is not enrolled under any name."""
    for subject in (*STRANGERS, *CAST.values()):
        photos = read_probes(sorted((FACES / subject).iterdir()), analyser)
        if not _alike(material, np.array([photo.code for photo in photos])).any():
            title = "a stand-in stranger from the ORL database"
            yield [replace(photo, title=title) for photo in photos if photo.faces]


def _alike(material: Material, codes: Array) -> Array:
    """(n,) whether each face's person seems to be shown by one of these codes."""
    model, people = material.faces.model, material.faces.people
    likeness = material.signatures @ model.background.signature(codes).T
    return np.isin(people, people[(likeness > model.likeness.same_face).any(axis=1)])
