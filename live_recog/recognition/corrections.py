"""Putting a wrong label or a wrong gallery right.

A correction erases nothing by itself. Snapshots that contradict it are set aside, so that it holds
at once, and are handed back to the caller, who can offer to move or remove them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.face import Portrait
from enroll.gallery import Gallery
from enroll.intake import Subject, Take
from enroll.names import name_key, tidy_name
from enroll.people import Person
from live_recog.eigenfaces.features import texture
from live_recog.recognition.enrolment import Enroller, Enrolment, Misfiled, is_repeat
from live_recog.recognition.model import Model
from live_recog.recognition.refitter import Refitter
from live_recog.recognition.selection import select, snapshots_showing, strays_among
from live_recog.recognition.stored_fit import codes_of
from live_recog.results import Sighting

_RIVALS = 5  # of the closest people are searched for snapshots of a corrected face


@dataclass(frozen=True, eq=False)
class Snapshot:
    id: int
    grey: Array
    take: int
    """Shared by a person's snapshots from one video or capture."""
    stray: bool
    """Whether it plainly shows someone else than the person's other snapshots do."""
    set_aside: bool
    """Whether a correction said that it is not this person. If so, it is not used."""

    def to_json(self) -> dict[str, object]:
        return {"id": self.id, "take": self.take, "stray": self.stray, "set_aside": self.set_aside}


class Unconfirmed(LiveRecogError):
    """A change that looks like a mistake, and is made only if the user confirms it."""


class Corrector:
    def __init__(
        self, gallery: Gallery, model: Model, refitter: Refitter, enroller: Enroller
    ) -> None:
        self._gallery, self._model = gallery, model
        self._refitter, self._enroller = refitter, enroller

    def this_is(self, face: Sighting, name: str, confirmed: bool) -> Enrolment:
        if not face.snapshots:
            raise LiveRecogError("That is not a face. Try again when the face is in full view.")
        name, before = tidy_name(name), self._refitter.fresh()
        admission = self._enroller.consider(name, face.snapshots, confirmed)
        if admission.outcome.needs_confirmation:
            return admission.outcome
        codes, enrolment = admission.seen, self._enroller.store(admission, before)
        closest = [each.closest for each in before.rank(codes.mean(axis=0)[None], _RIVALS)[0]]
        rejected = [rejection.name for rejection in before.rejections_of(codes)]
        misfiled = []
        for rival in dict.fromkeys([face.name, *closest, *rejected]):
            if rival and name_key(rival) != name_key(name) and self._gallery.find(rival):
                found = self._showing(codes, rival)
                if found or rival == face.name:
                    self._reject(rival, face.snapshots, found)
                misfiled += [found] if found else []
        self._refitter.fresh()
        name = self._gallery.person(name).name
        return replace(enrolment, name=name, resembles=None, misfiled=tuple(misfiled))

    def not_this_person(self, face: Sighting) -> Misfiled | None:
        if face.name is None:
            raise LiveRecogError("That face has no name on it, so there is nothing to correct.")
        found = self._showing(self._model.background.encode(face.snapshots), face.name)
        self._reject(face.name, face.snapshots, found)
        self._refitter.fresh()
        return found

    def merge(self, source: str, into: str, confirmed: bool) -> None:
        giver, taker = self._gallery.person(source), self._gallery.person(into)
        if giver.id == taker.id:
            raise LiveRecogError(f"Both names are {taker.name}. Give two different people.")
        theirs = Take(giver.name, [Subject((), self._enroller.codes_of(source))])
        if (
            not confirmed
            and giver.snapshot_ids
            and select([theirs], self._enroller.codes_of(into), self._model).unlike_enrolled
        ):
            raise Unconfirmed(f"{giver.name} and {taker.name} are plainly two different faces.")
        self.move(giver.snapshot_ids, into, giver.id)

    def move(self, snapshot_ids: Collection[int], name: str, merged: int | None = None) -> None:
        """Saying that these show a person overrules every correction that said otherwise."""
        taker, background = self._gallery.person(name), self._model.background
        ids = [id_ for id_ in snapshot_ids if id_ not in taker.snapshot_ids]
        moved = codes_of(self._gallery, self._model, ids).astype(np.float32)
        held, recogniser = self._enroller.codes_of(name), self._refitter.fresh()
        gone = {
            person.name
            for person in self._gallery.people()
            if person.id == merged or (not person.listed and set(person.snapshot_ids) <= set(ids))
        }
        overruled = [no.id for no in recogniser.rejections_of(moved) if no.name == taker.name]
        overruled += [no.id for no in recogniser.rejections_of(held) if no.name in gone]
        known = list(background.signature(held))
        repeats = [
            id_
            for id_, signature in zip(ids, background.signature(moved), strict=True)
            if is_repeat(signature, known, self._model)
        ]
        self._gallery.move_snapshots(ids, name, repeats, overruled, merged)

    def snapshots(self, name: str) -> list[Snapshot]:
        return self._examine(self._gallery.person(name))[0]

    def _examine(self, person: Person) -> tuple[list[Snapshot], Array]:
        portraits = self._gallery.portraits(person.snapshot_ids)
        codes = self._enroller.codes_of(person.name)
        strays = strays_among(codes, self._model)
        snapshots = [
            Snapshot(
                id_, portraits[row].grey, person.takes[row], row in strays, id_ in person.set_aside
            )
            for row, id_ in enumerate(person.snapshot_ids)
        ]
        return snapshots, codes

    def _showing(self, codes: Array, name: str) -> Misfiled | None:
        person = self._gallery.person(name)
        snapshots, stored = self._examine(person)
        strays = [row for row, snapshot in enumerate(snapshots) if snapshot.stray]
        ids = tuple(
            snapshots[row].id for row in snapshots_showing(codes, stored, self._model, strays)
        )
        all_of_them = ids == person.snapshot_ids and not person.listed
        return Misfiled(person.name, ids, all_of_them) if ids else None

    def _reject(self, name: str, snapshots: Sequence[Portrait], found: Misfiled | None) -> None:
        mean = np.mean([texture(snapshot) for snapshot in snapshots], axis=0)
        self._gallery.reject(name, mean, found.snapshot_ids if found else ())
