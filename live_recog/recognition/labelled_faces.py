"""People's faces, from a gallery or a folder, loaded for study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.threads import in_parallel
from enroll.intake import Note, read_takes
from enroll.tree import people_in
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.enrolment import Admission, admit
from live_recog.recognition.model import Model
from live_recog.recognition.recogniser import Recogniser, Rejection
from live_recog.recognition.refitter import Refitter, gallery_codes, gallery_rejections


@dataclass(frozen=True, eq=False)
class LabelledFaces:
    """Faces are grouped by person, in the order of `names`.

    It carries the settings and corrections that the live recogniser would decide by.
    """

    model: Model
    strictness: float
    names: tuple[str, ...]
    people: Array
    """(n,) indices into `names`."""
    takes: Array
    """(n,) within a person, equal for faces from one video or capture."""
    codes: Array
    crops: Callable[[Array], Array]
    """The normalised crops at some rows, read on demand."""
    skipped: tuple[Note, ...] = ()
    rejections: Sequence[Rejection] = ()
    snapshot_ids: Array | None = None
    """(n,) where the faces are a gallery's."""
    faceless: tuple[str, ...] = ()
    """Who is in the gallery or the folder with no usable face, and so is not in `names`."""
    unused_files: int = 0
    """Of a folder. One note in `skipped` may stand for several."""

    def subset(self, rows: Array) -> LabelledFaces:
        """The faces at these ascending rows, and the people who still have one."""
        kept, people = np.unique(self.people[rows], return_inverse=True)
        names = tuple(self.names[person] for person in kept)
        return replace(
            self,
            names=names,
            people=people,
            takes=self.takes[rows],
            codes=self.codes[rows],
            crops=lambda some: self.crops(rows[some]),
            snapshot_ids=None if self.snapshot_ids is None else self.snapshot_ids[rows],
        )

    def recogniser(self) -> Recogniser:
        counts = np.bincount(self.people).tolist()
        return Recogniser.fit(
            self.model, self.names, counts, self.codes, self.strictness, self.rejections
        )

    def limited(self, most: int, first: Sequence[int]) -> Array:
        """The ascending rows of at most `most` faces, with those of the `first` people preferred.

        People give two faces at a time in turn, so that a face keeps one to be compared with.
        """
        place = np.arange(len(self.people)) - np.searchsorted(self.people, self.people)
        return np.sort(np.lexsort((place // 2, ~np.isin(self.people, first)))[:most])

    @classmethod
    def of_gallery(cls, refitter: Refitter) -> LabelledFaces:
        gallery, model = refitter.gallery, refitter.model
        everyone, codes = gallery_codes(gallery, model)
        people = [person for person in everyone if person.in_use]
        if not people:
            raise LiveRecogError(
                "Nobody is enrolled. Run live-recog enroll NAME, or give a folder."
            )
        ids = [id_ for person in people for id_ in person.in_use]
        takes = {
            id_: take for p in people for id_, take in zip(p.snapshot_ids, p.takes, strict=True)
        }
        return cls(
            model,
            refitter.current_strictness(),
            tuple(person.name for person in people),
            np.repeat(np.arange(len(people)), [len(person.in_use) for person in people]),
            np.array([takes[id_] for id_ in ids]),
            codes,
            lambda rows: gallery.crops([ids[row] for row in rows]),
            rejections=gallery_rejections(gallery, model),
            snapshot_ids=np.array(ids),
            faceless=tuple(person.name for person in everyone if not person.in_use),
        )

    @classmethod
    def of_tree(
        cls,
        tree: Path,
        analyser: FaceAnalyser,
        refitter: Refitter,
        cropped: bool,
        on_picture: Callable[[], None] = lambda: None,
    ) -> LabelledFaces:
        """Read exactly as `enroll --tree` would, with nothing stored."""
        names: list[str] = []
        owners: list[int] = []
        takes: list[int] = []
        skipped: list[Note] = []
        faceless: list[str] = []
        codes, crops, files = [], [], people_in(tree)

        def read(name: str) -> Admission:
            found, unread = read_takes(files[name], analyser, cropped, on_picture)
            return admit(name, found, analyser.background.encode([]), analyser.model, unread=unread)

        unused_files = sum(map(len, files.values()))
        for admission in in_parallel(read, files):
            unused_files -= len(set(admission.takes))
            skipped += admission.outcome.skipped
            if admission.portraits:
                owners += [len(names)] * len(admission.portraits)
                takes += admission.takes
                names.append(admission.outcome.name)
                codes.append(admission.codes.astype(np.float16))
                crops += [portrait.crop() for portrait in admission.portraits]
            else:
                faceless.append(admission.outcome.name)
        if not names:
            raise LiveRecogError(
                f"No face was found in {tree}. If each is one tight face, add --cropped."
            )
        return cls(
            refitter.model,
            refitter.current_strictness(),
            tuple(names),
            np.array(owners),
            np.array(takes),
            np.vstack(codes),
            np.array(crops).__getitem__,
            tuple(skipped),
            faceless=tuple(faceless),
            unused_files=unused_files,
        )
