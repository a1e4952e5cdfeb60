"""How well the live recogniser does on the user's own people, never tested on a copy."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from cascades.arrays import Array, linked_groups
from live_recog.recognition.labelled_faces import LabelledFaces
from live_recog.recognition.model import Model
from live_recog.recognition.selection import strays_among

_FOLDS = 5
_BATCH = 256
_RETAKE_BELOW = 0.6  # share of a person's photos that are named


@dataclass(frozen=True)
class Trial:
    row: int
    """Of the face in the set."""
    person: str
    closest: str
    score: float
    named: bool


@dataclass(frozen=True)
class Evaluation:
    members: list[Trial]
    """Each photo, against a gallery without it or its near-copies."""
    strangers: list[Trial]
    """Each photo, against a gallery without its person."""
    threshold: float
    retake: dict[str, str]
    """Who needs new snapshots, and why."""

    @property
    def named(self) -> int:
        return sum(trial.named and trial.closest == trial.person for trial in self.members)

    @property
    def wrongly_named(self) -> int:
        return sum(trial.named and trial.closest != trial.person for trial in self.members)

    @property
    def strangers_named(self) -> int:
        return sum(trial.named for trial in self.strangers)

    @property
    def confusions(self) -> list[tuple[str, str, int]]:
        """Who was given whose name, and how many photos were, most often first."""
        wrong = {
            (trial.row, trial.person, trial.closest)
            for trial in self.members + self.strangers
            if trial.named and trial.closest != trial.person
        }
        pairs = Counter(mistake[1:] for mistake in sorted(wrong))
        return [(person, other, count) for (person, other), count in pairs.most_common()]


def sittings(faces: LabelledFaces) -> Array:
    """(n,) numbers from 0 within each person. Chains of near-copies, as from a video, share one."""
    numbers = []
    for person in range(len(faces.names)):
        signatures = faces.model.background.signature(faces.codes[_rows(faces, person)])
        takes = faces.takes[_rows(faces, person)]
        linked = (signatures @ signatures.T > faces.model.likeness.same_sitting) | (
            takes[:, None] == takes
        )
        numbers.append(linked_groups(linked))
    return np.concatenate(numbers)


def held_out_folds(faces: LabelledFaces) -> Array:
    """(n,) the fold in which each face is tested, or -1 where a person has only one sitting."""
    numbers = sittings(faces)
    testable = np.bincount(faces.people, numbers)[faces.people] > 0
    return np.asarray(np.where(testable, (numbers + faces.people) % _FOLDS, -1))


def evaluate(faces: LabelledFaces) -> Evaluation:
    def trials(tested: Array) -> list[Trial]:
        if tested.all() or not tested.any():
            return []
        recogniser = faces.subset(np.flatnonzero(~tested)).recogniser()
        rows, results = np.flatnonzero(tested), []
        for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
            for row, found in zip(batch, recogniser.decide(faces.codes[batch]), strict=True):
                assert found.closest
                person = faces.names[faces.people[row]]
                results.append(
                    Trial(int(row), person, found.closest, found.score, bool(found.name))
                )
        return results

    folds = held_out_folds(faces)
    members = [trial for fold in range(_FOLDS) for trial in trials(folds == fold)]
    strangers = [trial for fold in range(_FOLDS) for trial in trials(faces.people % _FOLDS == fold)]
    threshold = faces.model.calibration.threshold(faces.strictness)
    return Evaluation(members, strangers, threshold, _retake(faces, members))


def stray_snapshots(faces: LabelledFaces, model: Model) -> dict[str, list[int]]:
    """Each person's stored snapshots that plainly show someone else, by the enrolment `model`."""
    if faces.snapshot_ids is None:
        return {}  # a folder's were skipped as it was read
    found = {}
    for person, name in enumerate(faces.names):
        rows = _rows(faces, person)
        if strays := strays_among(faces.codes[rows], model):
            found[name] = faces.snapshot_ids[rows][strays].tolist()
    return found


def _rows(faces: LabelledFaces, person: int) -> slice:
    return slice(*np.searchsorted(faces.people, [person, person + 1]))


def _retake(faces: LabelledFaces, members: list[Trial]) -> dict[str, str]:
    tested = Counter(trial.person for trial in members)
    named = Counter(
        trial.person for trial in members if trial.named and trial.closest == trial.person
    )
    advice = {}
    for name in faces.names:
        if not tested[name]:
            advice[name] = (
                "not tested, as all snapshots are from one sitting. Add some on another day."
            )
        elif named[name] < _RETAKE_BELOW * tested[name]:
            advice[name] = (
                f"named in {named[name]} of {tested[name]}. Add sharp, well-lit snapshots."
            )
    return advice
