"""Which of the faces in a batch of photos and videos are the one person who is being enrolled.

Faces that are certainly one person are first tied into bundles, which are judged whole and in both
directions, so that one lucky photo of a stranger cannot bring the rest of theirs in. A group then
grows from one face by every bundle that would be named as it. Each other bundle joins unless it is
plainly someone else, since one person's photos can differ by years.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cascades.arrays import Array, linked_groups
from enroll.intake import Note, Subject, Take
from live_recog.recognition.decision import Decision, decide
from live_recog.recognition.model import Model
from live_recog.recognition.recogniser import STRICTNESS_RANGE, Recogniser

_ROUNDS = 3  # of growing; later ones add almost nothing
_NEIGHBOURS = 12  # of each face are tried for its bundle
_MOST_PROBES = 24  # of a group's snapshots are tried against each bundle
_SEEDS = 6  # faces to grow from, at most
_FEWEST_STRAYS = 4  # in a crowd; a few of one person's varied photos can give three false ones

_SEVERAL = "it shows more than one person, and it is not clear who is meant. Cut it down to one."
_STRAY = "it seems to show someone else than the other pictures. If not, add it alone with --yes."


NamedOtherwise = Callable[[Array], Sequence[Decision | None]]
"""For each code, the decision that gives it another enrolled person's name, if one does."""

_BestFaces = dict[Take, tuple[Subject, Decision]]


@dataclass(frozen=True, eq=False)
class Selection:
    chosen: dict[Take, Subject] = field(default_factory=dict)
    skipped: Sequence[Note] = ()
    sure: dict[Take, Subject] = field(default_factory=dict)
    """Those of `chosen` that would be named as this person."""
    unlike_enrolled: bool = False
    """Whether the chosen face is plainly not the one that is enrolled under this name."""

    @property
    def is_crowd(self) -> bool:
        """Whether too many takes show other people for any one person to be meant."""
        strays = sum(note.text == _STRAY for note in self.skipped)
        takes = len(self.chosen) + strays
        # As many as were kept, or more than the fifth or so that one person's photos give at worst.
        too_many = max(min(len(self.chosen), 2 + takes / 5), _FEWEST_STRAYS)
        return 2 * len(self.sure) <= takes and strays >= too_many


def _nobody(codes: Array) -> list[None]:
    return [None] * len(codes)


def select(
    takes: Sequence[Take], enrolled: Array, model: Model, named_otherwise: NamedOtherwise = _nobody
) -> Selection:
    """`enrolled` are the codes that the person has already, if any."""
    if not takes:
        return Selection()
    batch = _Batch(takes, model, named_otherwise)
    if len(enrolled):
        found = batch.grow({}, enrolled)
        if 2 * len(found.chosen) > len(takes) and not found.is_crowd:
            return found
        if found.sure:
            # Among so many other people, a doubtful face is more likely one of them.
            others = [Note(take.source, _STRAY) for take in takes if take not in found.sure]
            return Selection(found.sure, others, found.sure)
    found = batch.largest_group()
    return replace(found, unlike_enrolled=bool(len(enrolled) and found.chosen))


def strays_among(codes: Array, model: Model) -> list[int]:
    """The rows of one person's (n, code_size) snapshots that plainly show someone else."""
    takes = [Take(str(row), [Subject((), code[None])]) for row, code in enumerate(codes)]
    chosen = select(takes, codes[:0], model).chosen
    return [row for row, take in enumerate(takes) if take not in chosen]


def snapshots_showing(
    face: Array, stored: Array, model: Model, strays: Collection[int] = ()
) -> list[int]:
    """The rows of a person's `stored` codes that really show a face, and are not merely like it.

    A look-alike's can pass the usual threshold, which is how wrong names come about. So a snapshot
    must pass the strictest one, unless it is also one of the `strays` among the person's own.
    """
    certain = model.calibration.threshold(STRICTNESS_RANGE[0])
    showing = [
        row
        for row, decision in enumerate(Recogniser.of_one(model, face).decide(stored))
        if (decision if row in strays else decision.at(certain)).name
    ]
    others = [row for row in range(len(stored)) if row not in showing and row not in strays]
    # If those are as surely the person as they are this face, so is the rest.
    if showing and others:
        links = Recogniser.of_one(model, stored[others]).decide(stored[showing])
        showing += others * any(link.at(certain).name for link in links)
    return sorted(showing)


def _size(selection: Selection) -> tuple[int, int]:
    return len(selection.sure), len(selection.chosen)


def _scores(person: Recogniser, codes: Array) -> Array:
    return np.array([decision.score for decision in person.decide(codes)])


class _Batch:
    def __init__(
        self, takes: Sequence[Take], model: Model, named_otherwise: NamedOtherwise
    ) -> None:
        self._takes, self._model = takes, model
        self._faces = [(take, subject) for take in takes for subject in take.subjects]
        self._codes = np.array(
            [subject.codes.mean(axis=0, dtype="f4") for _, subject in self._faces]
        )
        subjects = [subject for _, subject in self._faces]
        self._others = dict(zip(subjects, named_otherwise(self._codes), strict=True))
        signatures = model.background.signature(self._codes)
        self._likeness = signatures @ signatures.T
        self._bundles = self._bundle()

    def largest_group(self) -> Selection:
        """Tries the likeliest faces in turn, until one has most of the takes."""
        best = Selection(skipped=[Note(take.source, _SEVERAL) for take in self._takes])
        tried: set[Subject] = set()
        attempts = 0
        for take, subject in self._seeds():
            if subject in tried:
                continue
            found = self.grow({take: subject}, self._codes[:0])
            tried |= set(found.sure.values())
            if self._stands_out(take, subject, len(found.sure)) and _size(found) > _size(best):
                best = found
            attempts += 1
            if 2 * len(best.sure) > len(self._takes) or attempts == _SEEDS:
                break
        return best

    def grow(self, sure: dict[Take, Subject], enrolled: Array) -> Selection:
        """From the takes and the codes that are known to show the person."""
        for _ in range(_ROUNDS):
            best = self._best_faces(enrolled, sure)
            joining = {take: face for take, (face, found) in best.items() if found.name}
            if joining.keys() <= sure.keys():
                break
            sure = joining | sure
        first = self._with_doubtful(sure, sure, best, self._model.likeness.other_person_score)
        if first.is_crowd or not first.skipped or len(first.chosen) == len(sure):
            return first
        # The doubtful ones show more of the person, so the rest get a second chance against them.
        return self._with_doubtful(sure, first.chosen, self._best_faces(enrolled, first.chosen), 0)

    def _bundle(self) -> list[tuple[Array, Recogniser]]:
        """The rows of each set of faces that pass for one another at the strictest setting."""
        certain = self._model.calibration.threshold(STRICTNESS_RANGE[0])
        tied = np.zeros_like(self._likeness, bool)
        for row, (_, subject) in enumerate(self._faces):
            near = np.argsort(-self._likeness[row])[:_NEIGHBOURS]
            alone = Recogniser.of_one(self._model, subject.codes)
            tied[row, near] = [bool(d.at(certain).name) for d in alone.decide(self._codes[near])]
        numbers = linked_groups(tied)
        bundles = [np.flatnonzero(numbers == number) for number in range(numbers.max() + 1)]
        return [
            (
                rows,
                Recogniser.of_one(self._model, np.vstack([self._faces[n][1].codes for n in rows])),
            )
            for rows in bundles
        ]

    def _best_faces(self, enrolled: Array, chosen: dict[Take, Subject]) -> _BestFaces:
        codes = np.vstack([enrolled, *(subject.codes for subject in chosen.values())])
        group, decisions = Recogniser.of_one(self._model, codes), [Decision()] * len(self._faces)
        forward = _scores(group, self._codes)
        probes = codes[:: len(codes) // _MOST_PROBES + 1]
        for rows, bundle in self._bundles:
            score = (forward[rows].mean() + _scores(bundle, probes).mean()) / 2
            for row in rows:
                decisions[row] = decide(group.names[0], float(score), group.threshold)
        twins = {other.name for subject in chosen.values() if (other := self._others[subject])}
        best: _BestFaces = {}
        for (take, subject), decision in zip(self._faces, decisions, strict=True):
            # Someone else who is enrolled is a better match, unless the group is of them too.
            other = self._others[subject]
            if other and other.name not in twins and other.score > decision.score:
                decision = Decision()
            if take not in best or decision.score > best[take][1].score:
                best[take] = subject, decision
        return best

    def _with_doubtful(
        self, sure: dict[Take, Subject], kept: dict[Take, Subject], best: _BestFaces, least: float
    ) -> Selection:
        """A face in the background must be more likely the person than not."""
        chosen, skipped = {}, []
        for take, (subject, decision) in best.items():
            if take in kept:
                chosen[take] = kept[take]
            elif decision.score < least:
                skipped.append(Note(take.source, _STRAY))
            elif decision.score > 0 or self._is_main(take, subject):
                chosen[take] = subject
            else:
                skipped.append(Note(take.source, _SEVERAL))
        return Selection(chosen, skipped, sure)

    def _seeds(self) -> list[tuple[Take, Subject]]:
        """Prominent faces first, and among those the ones most like the faces of other takes."""
        starts = np.cumsum([0, *(len(take.subjects) for take in self._takes[:-1])])
        support = np.maximum.reduceat(self._likeness, starts, axis=1).sum(axis=1).round(4)
        order = np.lexsort((-support, [not subject.prominent for _, subject in self._faces]))
        return [self._faces[row] for row in order]

    def _stands_out(self, take: Take, subject: Subject, takes_shown: int) -> bool:
        """Whether it is its take's main face, or is in more takes than any face that rivals it."""
        rivals = [other for other in take.subjects if other.prominent and other is not subject]
        return self._is_main(take, subject) or all(
            len(self.grow({take: rival}, self._codes[:0]).sure) < takes_shown
            for rival in rivals[:_SEEDS]
        )

    def _is_main(self, take: Take, subject: Subject) -> bool:
        """A video's faces break into several subjects at a quick turn, and those are not rivals."""
        rivals = [other for other in take.subjects if other.prominent and other is not subject]
        if not subject.prominent or not rivals:
            return subject.prominent
        decisions = Recogniser.of_one(self._model, subject.codes).decide(
            np.array([rival.codes.mean(axis=0) for rival in rivals])
        )
        return all(decision.score > 0 for decision in decisions)
