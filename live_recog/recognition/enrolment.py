"""The one enrolment policy. Photos, videos, captures, corrections and the kiosk all use it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.face import SIDE_ON, Portrait, turnedness
from cascades.threads import in_parallel
from enroll.gallery import Gallery
from enroll.intake import Note, Picture, Subject, Take, read_takes
from enroll.names import name_key
from enroll.people import NameTaken
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.decision import Decision
from live_recog.recognition.model import Model
from live_recog.recognition.recogniser import Recogniser
from live_recog.recognition.refitter import Refitter
from live_recog.recognition.selection import select, snapshots_showing
from live_recog.recognition.stored_fit import MOST_UNSTORED, codes_of, keep_codes

_REPEAT = "it repeats a picture that this person already has."
_SIDE_ON = "the head is turned too far. Use a picture that shows the face from the front."
_CROWD = "they seem to show several people. Give each a folder, and use: live-recog enroll --tree"


@dataclass(frozen=True)
class Misfiled:
    """Snapshots, stored under `name`, of a face that a correction says is not that person."""

    name: str
    snapshot_ids: tuple[int, ...]
    all_of_them: bool
    """Whether that person has no other snapshot and is on no roster, so would go with them."""


@dataclass(frozen=True)
class Enrolment:
    name: str
    added: int
    skipped: tuple[Note, ...] = ()
    advice: tuple[Note, ...] = ()
    resembles: str | None = None
    """Another name that this face seems to be enrolled under."""
    needs_confirmation: bool = False
    """Nothing was added, because the face is plainly not the person who has this name."""
    restored: int = 0
    """Snapshots that a correction had set aside, and that are now in use again."""
    misfiled: tuple[Misfiled, ...] = ()
    """After a correction: other people's snapshots that show this face."""

    @property
    def faults(self) -> tuple[Note, ...]:
        """What was skipped, leaving out mere repeats, as when a roster is read again."""
        return tuple(note for note in self.skipped if note.text != _REPEAT)


@dataclass(frozen=True, eq=False)
class Admission:
    """What the policy lets into the gallery for one person. Nothing is stored yet."""

    outcome: Enrolment
    portraits: Sequence[Portrait]
    codes: Array
    takes: Sequence[int]
    seen: Array
    """The codes of all that was taken to show the person, repeats included."""


def admit(
    name: str,
    takes: Sequence[Take],
    enrolled: Array,
    model: Model,
    confirmed: bool = False,
    unread: Sequence[Note] = (),
    gallery: Recogniser | None = None,
) -> Admission:
    """`enrolled` are the person's codes so far. `confirmed` says that these takes are of them."""
    found = select(takes, enrolled, model, partial(_named_otherwise, name, gallery))
    if found.is_crowd:
        return _refusal(name, [*unread, Note(f"{len(takes)} pictures for {name}", _CROWD)])
    facing = {take: subject for take, subject in found.chosen.items() if not _side_on(subject)}
    turned = [Note(take.source, _SIDE_ON) for take in found.chosen if take not in facing]
    found = replace(found, chosen=facing, skipped=[*found.skipped, *turned])
    if found.unlike_enrolled and facing and not confirmed:
        text = (
            f"this is plainly not the {name} who is enrolled. If it is, confirm with --yes. "
            "If two people share the name, add an initial."
        )
        sources = [take.source for take in found.chosen]
        source = sources[0] + f" and {len(sources) - 1} more" * (len(sources) > 1)
        return _refusal(name, [*unread, *found.skipped, Note(source, text)], True)
    known = list(model.background.signature(enrolled))
    portraits: list[Portrait] = []
    codes, numbers, skipped, advice = [], [], [*unread, *found.skipped], []
    for number, (take, subject) in enumerate(found.chosen.items()):
        before = len(portraits)
        for portrait, code in zip(subject.portraits, subject.codes, strict=True):
            signature = model.background.signature(code)
            if not is_repeat(signature, known, model):
                known.append(signature)
                portraits.append(portrait)
                codes.append(code)
                numbers.append(number)
        if len(portraits) == before:
            skipped.append(Note(take.source, _REPEAT))
        elif subject.advice:
            advice.append(Note(take.source, subject.advice))
    outcome = Enrolment(name, len(portraits), tuple(skipped), tuple(advice))
    return Admission(
        outcome,
        portraits,
        np.array(codes),
        numbers,
        np.array([code for each in found.chosen.values() for code in each.codes]),
    )


def _side_on(subject: Subject) -> bool:
    return all(turnedness(portrait.turn) > SIDE_ON for portrait in subject.portraits)


def _refusal(name: str, notes: Sequence[Note], needs_confirmation: bool = False) -> Admission:
    outcome = Enrolment(name, 0, tuple(notes), needs_confirmation=needs_confirmation)
    return Admission(outcome, (), np.empty(0), (), np.empty(0))


def is_repeat(signature: Array, known: Sequence[Array], model: Model) -> bool:
    return any(signature @ old >= model.likeness.same_photo for old in known)


def _named_otherwise(name: str, gallery: Recogniser | None, codes: Array) -> list[Decision | None]:
    decisions = gallery.decide(codes) if gallery else [Decision()] * len(codes)
    return [d if d.name and name_key(d.name) != name_key(name) else None for d in decisions]


def owner(codes: Array, gallery: Recogniser, besides: str) -> str | None:
    """Another enrolled person, whom any of these codes would be named as."""
    named = filter(None, _named_otherwise(besides, gallery, codes))
    return max(named, key=lambda decision: decision.score, default=Decision()).name


class Enroller:
    """Applies the policy to a gallery."""

    def __init__(self, gallery: Gallery, analyser: FaceAnalyser, refitter: Refitter) -> None:
        self._gallery, self._analyser, self._refitter = gallery, analyser, refitter
        self._model = analyser.model

    def from_pictures(
        self,
        people: Mapping[str, Sequence[Picture]],
        cropped: bool,
        confirmed: bool,
        on_picture: Callable[[], None],
    ) -> list[Enrolment]:
        def read(name: str) -> Admission:
            try:
                self._gallery.check_lasting(name)
            except NameTaken as error:
                return _refusal(name, [Note(name, str(error))])
            takes, unread = read_takes(
                people[name], self._analyser, cropped, on_picture, len(people) == 1
            )
            return admit(name, takes, self.codes_of(name), self._model, confirmed, unread, before)

        before, background = self._refitter.fresh(), self._model.background
        results: list[Enrolment] = []
        means = np.zeros((len(people), background.signature_size), np.float32)
        for row, admission in enumerate(in_parallel(read, people)):
            result = self.store(admission, before)
            if result.added and not result.resembles:
                # `before` knows who was enrolled already, but not the people earlier in this batch.
                means[row] = background.signature(admission.codes.mean(axis=0))
                alike = means[:row] @ means[row]
                if row and alike.max() > self._model.likeness.same_face:
                    result = replace(result, resembles=results[alike.argmax()].name)
            results.append(result)
        if sum(result.added for result in results) > MOST_UNSTORED:
            self._refitter.fresh()  # fills the cache, so that the next start is quick
        return results

    def consider(self, name: str, portraits: Sequence[Portrait], confirmed: bool) -> Admission:
        """For portraits of one face that was followed, by a capture or a track."""
        take = Take("the face", [Subject(portraits, self._model.background.encode(portraits))])
        if portraits and _side_on(take.subjects[0]):
            raise LiveRecogError("The head is turned too far. Face the camera and try again.")
        return admit(
            name,
            [take],
            self.codes_of(name),
            self._model,
            confirmed,
            gallery=self._refitter.fresh(),
        )

    def store(
        self,
        admission: Admission,
        before: Recogniser | None = None,
        new_person: bool = False,
        expires: float | None = None,
    ) -> Enrolment:
        """`before` is the recogniser as it was, where the caller has it at hand."""
        if not len(admission.seen):
            return admission.outcome
        before, name = before or self._refitter.fresh(), admission.outcome.name
        if not admission.portraits:
            restored = self._overrule_rejections(name, admission.seen, before)
            return replace(admission.outcome, restored=restored)
        ids = self._gallery.add(
            name, admission.portraits, takes=admission.takes, new_person=new_person, expires=expires
        )
        keep_codes(self._gallery, self._model, ids, admission.codes)
        name = self._gallery.person(name).name
        restored = self._overrule_rejections(name, admission.seen, before)
        return replace(
            admission.outcome,
            name=name,
            restored=restored,
            resembles=owner(admission.codes, before, name),
        )

    def _overrule_rejections(self, name: str, codes: Array, before: Recogniser) -> int:
        """Saying that a face is someone withdraws an earlier "not this person".

        It returns how many snapshots that brings back into use.
        """
        person = self._gallery.person(name)
        overruled = {no.id for no in before.rejections_of(codes) if no.name == person.name}
        if person.set_aside:
            # These may show the face from another side than the correction did.
            rows = [n for n, id_ in enumerate(person.snapshot_ids) if id_ in person.set_aside]
            showing = snapshots_showing(codes, self.codes_of(name)[rows], self._model)
            overruled |= self._gallery.set_aside_by([person.snapshot_ids[rows[n]] for n in showing])
        for rejection_id in overruled:
            self._gallery.withdraw_rejection(rejection_id)
        return len(person.set_aside) - len(self._gallery.person(name).set_aside) if overruled else 0

    def codes_of(self, name: str) -> Array:
        """Of all of a person's snapshots, also those that are set aside."""
        person = self._gallery.find(name)
        ids = person.snapshot_ids if person else ()
        return codes_of(self._gallery, self._model, ids).astype(np.float32)
