"""The Python interface. The command line, the window and the kiosk are built on it."""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import date
from itertools import count
from pathlib import Path
from typing import Literal, cast, get_args

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.face import Portrait
from cascades.threads import in_parallel
from enroll.attendance import Attendance, attendance
from enroll.gallery import Gallery
from enroll.intake import Photo, Picture, photo_in_grey
from enroll.locations import gallery_path
from enroll.names import tidy_name
from enroll.people import Person
from enroll.photos import files_under
from enroll.tree import people_in
from live_recog.eigenfaces.basis import Basis
from live_recog.pipeline import Listener, Pipeline
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.corrections import Corrector, Snapshot
from live_recog.recognition.enrolment import Enroller, Enrolment, Misfiled
from live_recog.recognition.labelled_faces import LabelledFaces
from live_recog.recognition.model import Features, shipped_model
from live_recog.recognition.recogniser import Recogniser, checked_strictness
from live_recog.recognition.refitter import Refitter
from live_recog.recognition.roster_enrolment import RosterRow, enroll_roster
from live_recog.results import FrameResult, Sighting
from live_recog.video.frame import Source
from live_recog.video.given import GivenFrames
from live_recog.video.opening import open_source
from live_recog.video.settings import DEFAULT_CAMERA, Scene


class Session:
    """An open gallery with its recogniser. It holds nothing that needs closing."""

    def __init__(
        self,
        gallery: Gallery,
        analyser: FaceAnalyser,
        features: Features,
        strictness: float | None,
        allow_pictures: bool,
    ) -> None:
        self.gallery, self.analyser, self.allow_pictures = gallery, analyser, allow_pictures
        self.refitter = Refitter(gallery, analyser.model, strictness)
        self.enroller = Enroller(gallery, analyser, self.refitter)
        self._visit_numbers = count(1)
        self._corrector = Corrector(gallery, analyser.model, self.refitter, self.enroller)
        self.decide_on(features)

    def decide_on(self, features: Features) -> None:
        """Switch between texture and the classic method. Running trackers follow in a moment."""
        if features not in get_args(Features):
            raise LiveRecogError(f"There are no features called {features}. Use texture or pixels.")
        self.refitter.model = self.analyser.model.deciding_on(features)

    def people(self) -> list[Person]:
        self.gallery.forget_expired()
        return self.gallery.people()

    def rename(self, old: str, new: str) -> None:
        self.gallery.rename(old, new)

    def forget(self, name: str) -> None:
        self.gallery.forget(name)

    def merge(self, source: str, into: str, *, confirmed: bool = False) -> None:
        """Make two names one person, called `into`, with the snapshots and visits of both.

        Two plainly different faces are merged only if `confirmed`.
        """
        self._corrector.merge(source, into, confirmed)

    def snapshots(self, name: str) -> list[Snapshot]:
        return self._corrector.snapshots(name)

    def remove_snapshots(self, snapshot_ids: Collection[int]) -> None:
        self.gallery.remove_snapshots(snapshot_ids)

    def move_snapshots(self, snapshot_ids: Collection[int], name: str) -> None:
        """Someone who is left with no snapshot is merged into `name`."""
        self._corrector.move(snapshot_ids, name)

    def enroll(
        self,
        name: str,
        photos: Photo | Iterable[Photo],
        cropped: bool = False,
        on_picture: Callable[[], None] = lambda: None,
        *,
        confirmed: bool = False,
    ) -> Enrolment:
        """Add photos, folders or videos to a person, who is created if need be.

        A face that is plainly not the person who has this name is added only if `confirmed`.
        """
        pictures: list[Picture] = []
        for photo in _each(photos):
            pictures += files_under(Path(photo)) if isinstance(photo, str | Path) else [photo]
        return self.enroller.from_pictures(
            {tidy_name(name): pictures}, cropped, confirmed, on_picture
        )[0]

    def enroll_tree(
        self,
        folder: str | Path,
        cropped: bool = False,
        on_picture: Callable[[], None] = lambda: None,
        *,
        confirmed: bool = False,
    ) -> list[Enrolment]:
        """Enrol each subfolder as one person or, with no subfolders, each "First Last.jpg"."""
        return self.enroller.from_pictures(people_in(Path(folder)), cropped, confirmed, on_picture)

    def enroll_roster(
        self,
        sheet: str | Path,
        cropped: bool = False,
        on_picture: Callable[[], None] = lambda: None,
        *,
        confirmed: bool = False,
    ) -> list[RosterRow]:
        """Put everyone in a CSV or Excel sheet on the list, and enrol the photos that it names."""
        return enroll_roster(
            self.gallery, self.enroller, Path(sheet), cropped, confirmed, on_picture
        )

    def attendance(self, first: date | None = None, last: date | None = None) -> list[Attendance]:
        """Everyone, with whether they came between two days inclusive: by default, today."""
        return attendance(self.gallery, first, last)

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

    def tracker(
        self,
        camera: str = DEFAULT_CAMERA,
        listeners: Sequence[Listener] = (),
        scene: Scene | None = None,
    ) -> Pipeline:
        """For your own loop: pass each frame to its `update`. Make one for each camera."""
        self.refitter.fresh()
        return Pipeline(
            self.analyser,
            self.refitter.latest,
            camera,
            listeners,
            self.allow_pictures,
            self._visit_numbers,
            scene,
        )

    def watch(
        self,
        source: int | str | Path | Source | cv2.VideoCapture | Iterable[Array] = 0,
        fps: float = 30.0,
    ) -> Generator[FrameResult]:
        """Label each frame of a camera, video, folder or stream. Leaving the loop releases it.

        A `VideoCapture` stays open. Any other iterable of frames is taken to run at `fps`.
        """
        if isinstance(source, int | str | Path):
            source = open_source(source)
        with closing(source if isinstance(source, Source) else GivenFrames(source, fps)) as opened:
            yield from self.tracker().play(opened)

    def crops(
        self, folder: str | Path | None = None, cropped: bool = False
    ) -> tuple[Array, list[str]]:
        """The (n, 64, 64) normalised crops of the gallery, or of a folder with one subfolder a
        person, and the name of each.
        """
        faces = (
            LabelledFaces.of_gallery(self.refitter)
            if folder is None
            else LabelledFaces.of_tree(Path(folder), self.analyser, self.refitter, cropped)
        )
        crops = faces.crops(np.arange(len(faces.people)))
        return crops, [faces.names[person] for person in faces.people]

    @property
    def eigenfaces(self) -> Basis:
        """Those of faces in general, on which a sighting's `coefficients` are given."""
        return self.analyser.background.eigenfaces

    def this_is(self, face: Sighting, name: str, *, confirmed: bool = True) -> Enrolment:
        """Correct a label: this face is `name` from now on, and its best snapshots are added.

        Where the name was typed, and may be someone else's, pass `confirmed=False` first.
        """
        return self._corrector.this_is(face, name, confirmed)

    def not_this_person(self, face: Sighting) -> Misfiled | None:
        """Correct a label: this face no longer gets its name. It stores no picture.

        It returns that person's snapshots that really show this face, which are set aside.
        """
        return self._corrector.not_this_person(face)

    def add_snapshots(
        self, name: str, portraits: Sequence[Portrait], *, confirmed: bool = False
    ) -> Enrolment:
        """Add the portraits of one face, as guided capture gives them."""
        self.gallery.check_lasting(name)
        return self.enroller.store(self.enroller.consider(name, portraits, confirmed))

    def _identify(self, photo: Photo, cropped: bool, recogniser: Recogniser) -> list[Sighting]:
        grey = photo_in_grey(photo)
        return recogniser.label(self.analyser.analyse(grey, cropped, model=recogniser.model))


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
    allow_pictures: bool = False,
) -> Session:
    """Open a gallery file: by default `LIVE_RECOG_GALLERY`, or else the user's own.

    `strictness` is the percentage of strangers that may be given a name. By default it is the
    gallery's stored setting, or else 1. With `allow_pictures`, a face in video arrives with no
    sign of life.
    """
    if detector not in ("cascade", "yunet"):
        raise LiveRecogError(f"There is no detector called {detector}. Use cascade or yunet.")
    if strictness is not None:
        checked_strictness(strictness)
    gallery = Gallery(gallery_path(path))
    if detector == "yunet" or yunet_model:
        from cascades.yunet import YuNetDetector

        analyser = FaceAnalyser(
            shipped_model(), YuNetDetector(Path(yunet_model) if yunet_model else None)
        )
    else:
        analyser = FaceAnalyser(shipped_model())
    return Session(gallery, analyser, features, strictness, allow_pictures)
