"""The Python interface. The command line, the window and the kiosk are built on it."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, cast

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.face import Portrait
from enroll.gallery import Gallery, NameTaken, Person
from enroll.intake import Intake, Note, Picture, Upload, is_repeat, take_in, to_grey
from enroll.names import name_key, tidy_name
from enroll.photos import UnreadablePhoto, files_under
from enroll.quality import SAME_FACE
from enroll.tree import people_in
from live_recog.eigenfaces.basis import unit
from live_recog.eigenfaces.features import texture
from live_recog.eigenfaces.scoring import PARTS, Features
from live_recog.fitting import Refitter, gallery_codes
from live_recog.locations import gallery_path
from live_recog.looking import Looker
from live_recog.loop import run_loop
from live_recog.recogniser import Recogniser, checked_strictness
from live_recog.results import FrameResult, Sighting
from live_recog.sources.frame import Source
from live_recog.sources.opening import open_source
from live_recog.threads import in_parallel

Photo = str | Path | Upload | Array
"""A path, or a BGR or grey uint8 array."""


@dataclass(frozen=True)
class Enrolment:
    name: str
    added: int
    skipped: tuple[Note, ...] = ()
    advice: tuple[Note, ...] = ()
    resembles: str | None = None
    """Another name that this face seems to be enrolled under."""


class Session:
    """An open gallery with its recogniser. It holds nothing that needs closing."""

    def __init__(
        self, gallery: Gallery, looker: Looker, features: Features, strictness: float | None
    ) -> None:
        self.gallery, self.looker = gallery, looker
        self.refitter = Refitter(gallery, features, strictness)

    def people(self) -> list[Person]:
        self.gallery.forget_expired()
        return self.gallery.people()

    def rename(self, old: str, new: str) -> None:
        self.gallery.rename(old, new)

    def forget(self, name: str) -> None:
        self.gallery.forget(name)

    def enroll(
        self,
        name: str,
        photos: Photo | Iterable[Photo],
        cropped: bool = False,
        on_picture: Callable[[], None] = lambda: None,
    ) -> Enrolment:
        """Add photos, folders or videos to a person, who is created if need be."""
        pictures: list[Picture] = []
        for photo in _each(photos):
            pictures += files_under(Path(photo)) if isinstance(photo, str | Path) else [photo]
        return self._enroll({tidy_name(name): pictures}, cropped, on_picture)[0]

    def enroll_tree(
        self,
        folder: str | Path,
        cropped: bool = False,
        on_picture: Callable[[], None] = lambda: None,
    ) -> list[Enrolment]:
        """Enrol each subfolder as one person."""
        return self._enroll(people_in(Path(folder)), cropped, on_picture)

    def identify(self, photo: Photo, cropped: bool = False) -> list[Sighting]:
        """Every detection in a photo or frame, largest first."""
        return self._identify(photo, cropped, self.refitter.fresh())

    def identify_many(
        self, photos: Iterable[Photo], cropped: bool = False
    ) -> Iterator[list[Sighting] | LiveRecogError]:
        """The same on several cores, in order. A photo that cannot be read gives its error."""
        recogniser = self.refitter.fresh()

        def identify(photo: Photo) -> list[Sighting] | LiveRecogError:
            try:
                return self._identify(photo, cropped, recogniser)
            except LiveRecogError as error:
                return error

        return in_parallel(identify, _each(photos))

    def watch(self, source: int | str | Path | Source = 0) -> Generator[FrameResult, None, None]:
        """Label each frame of a camera, video, folder or stream. Leaving the loop releases it."""
        opened = open_source(source) if isinstance(source, int | str | Path) else source
        with closing(opened):
            self.refitter.fresh()
            yield from run_loop(opened, self.looker, self.refitter.latest)

    def this_is(self, face: Sighting, name: str) -> Enrolment:
        """Correct a label: add this face's best snapshots to `name`."""
        if not face.snapshots or face.look is None:
            raise LiveRecogError("That is not a face. Try again when the face is in full view.")
        return self._add(name, face.snapshots)

    def not_this_person(self, face: Sighting) -> None:
        """Correct a label: faces like this one no longer get its name. It stores no picture."""
        if face.name is None:
            raise LiveRecogError("That face has no name on it, so there is nothing to correct.")
        self.gallery.reject(face.name, np.mean([texture(shot) for shot in face.snapshots], axis=0))

    def add_snapshots(self, name: str, portraits: Sequence[Portrait]) -> Enrolment:
        """Store portraits that are already known to be this person's, as guided capture's are."""
        self.gallery.check_lasting(name)
        return self._add(name, portraits)

    def _add(self, name: str, portraits: Sequence[Portrait]) -> Enrolment:
        before, background = self.refitter.fresh(), self.looker.background
        known = list(self.looker.signatures(self._portraits_of(name)))
        codes = background.encode(portraits)
        pairs = zip(portraits, background.signature(codes), strict=True)
        new = [portrait for portrait, signature in pairs if not is_repeat(signature, known)]
        if new:
            self.gallery.add(name, new)
        name = self.gallery.person(name).name
        self._withdraw_vetoes(name, codes, before)
        return Enrolment(name, len(new), resembles=_owner(codes, before, besides=name))

    def owner(self, portraits: Sequence[Portrait], recogniser: Recogniser) -> str | None:
        """The enrolled person whom any of these portraits would be named as."""
        return _owner(self.looker.background.encode(portraits), recogniser)

    def _portraits_of(self, name: str) -> list[Portrait]:
        person = self.gallery.find(name)
        return [self.gallery.portrait(id_) for id_ in person.snapshot_ids] if person else []

    def _withdraw_vetoes(self, name: str, codes: Array, before: Recogniser) -> None:
        """Enrolling a face as someone overrules an earlier "not this person"."""
        for veto in before.vetoes:
            if before.names[veto.person] == name and any(before.holds(veto, c) for c in codes):
                self.gallery.withdraw_rejection(veto.id)

    def _identify(self, photo: Photo, cropped: bool, recogniser: Recogniser) -> list[Sighting]:
        try:
            grey = to_grey(Path(photo) if isinstance(photo, str) else photo)
        except UnreadablePhoto as error:
            source = (
                photo if isinstance(photo, str | Path) else getattr(photo, "name", "the picture")
            )
            raise LiveRecogError(f"Cannot read {source}: {error}") from None
        return recogniser.label(self.looker.looks(grey, cropped))

    def _enroll(
        self, people: Mapping[str, Sequence[Picture]], cropped: bool, on_picture: Callable[[], None]
    ) -> list[Enrolment]:
        def read(name: str) -> Intake:
            try:
                self.gallery.check_lasting(name)
            except NameTaken as error:
                return Intake([], [], [], [Note(name, str(error))], [])
            return take_in(people[name], self.looker, self._portraits_of(name), cropped, on_picture)

        before = self.refitter.fresh()
        results: list[Enrolment] = []
        means = np.zeros((len(people), self.looker.background.parts["asymmetry"].stop), np.float32)
        for row, (name, intake) in enumerate(zip(people, in_parallel(read, people), strict=True)):
            result = Enrolment(
                name, len(intake.portraits), tuple(intake.skipped), tuple(intake.advice)
            )
            if intake.portraits:
                self.gallery.add(name, intake.portraits, takes=intake.takes)
                # `before` knows who was enrolled already, but not the people earlier in this batch.
                means[row] = unit(np.mean(intake.signatures, axis=0))
                closest = np.append(means[:row] @ means[row], np.float32(SAME_FACE)).argmax()
                twin = results[closest].name if closest < row else None
                codes = self.looker.background.encode(intake.portraits)
                resembles = _owner(codes, before, name) or twin
                result = replace(result, name=self.gallery.person(name).name, resembles=resembles)
                self._withdraw_vetoes(result.name, codes, before)
            results.append(result)
        gallery_codes(self.gallery)  # fills the cache, so that the next start is quick
        return results


def _owner(codes: Array, recogniser: Recogniser, besides: str | None = None) -> str | None:
    others = [
        match
        for match in recogniser.match(codes)
        if match and match.score > recogniser.threshold
        if besides is None or name_key(match.closest) != name_key(besides)
    ]
    return max(others, key=lambda match: match.score).closest if others else None


def _each(photos: Photo | Iterable[Photo]) -> Iterable[Photo]:
    several = isinstance(photos, Iterable) and not isinstance(photos, str | np.ndarray)
    return cast(Iterable[Photo], photos if several else [photos])


def open_gallery(
    path: str | Path | None = None,
    *,
    strictness: float | None = None,
    detector: Literal["cascade", "yunet"] = "cascade",
    yunet_model: str | Path | None = None,
    features: Features = "texture",
) -> Session:
    """Open a gallery file: by default `LIVE_RECOG_GALLERY`, or else the user's own.

    `strictness` is the percentage of strangers that may be given a name. By default it is the
    gallery's stored setting, or else 1.
    """
    if detector not in ("cascade", "yunet"):
        raise LiveRecogError(f"There is no detector called {detector}. Use cascade or yunet.")
    if features not in PARTS:
        raise LiveRecogError(f"There are no features called {features}. Use texture or pixels.")
    if strictness is not None:
        checked_strictness(strictness)
    gallery = Gallery(gallery_path(path))
    if detector == "yunet" or yunet_model:
        from cascades.yunet import YuNetDetector

        looker = Looker(YuNetDetector(Path(yunet_model) if yunet_model else None))
    else:
        looker = Looker()
    return Session(gallery, looker, features, strictness)
