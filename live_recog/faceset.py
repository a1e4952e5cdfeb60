"""People's faces, from a gallery or a folder, loaded for study."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.gallery import Gallery
from enroll.intake import Intake, Note, take_in
from enroll.tree import people_in
from live_recog.eigenfaces.scoring import Features
from live_recog.fitting import gallery_codes
from live_recog.looking import Looker
from live_recog.recogniser import DEFAULT_STRICTNESS, Recogniser
from live_recog.threads import in_parallel


@dataclass(frozen=True, eq=False)
class FaceSet:
    """Faces are grouped by person, in the order of `names`."""

    names: tuple[str, ...]
    people: Array
    """(n,) indices into `names`."""
    takes: Array
    """(n,) within a person, equal for faces from one video or capture."""
    codes: Array
    crop: Callable[[int], Array]
    """One face's normalised crop, read on demand."""
    skipped: tuple[Note, ...] = ()

    def subset(self, rows: Array) -> "FaceSet":
        """The faces at these ascending rows, and the people who still have one."""
        kept, people = np.unique(self.people[rows], return_inverse=True)
        names = tuple(self.names[person] for person in kept)
        return FaceSet(
            names, people, self.takes[rows], self.codes[rows], lambda row: self.crop(rows[row])
        )

    def recogniser(
        self, features: Features = "texture", strictness: float = DEFAULT_STRICTNESS
    ) -> Recogniser:
        return Recogniser.fit(
            self.names, np.bincount(self.people).tolist(), self.codes, features, strictness
        )

    def limited(self, people: int, each: int) -> Array:
        """The rows of the first `each` faces of the first `people` people."""
        place = np.arange(len(self.people)) - np.searchsorted(self.people, self.people)
        return np.flatnonzero((self.people < people) & (place < each))

    @classmethod
    def of_gallery(cls, gallery: Gallery) -> "FaceSet":
        people, codes = gallery_codes(gallery)
        if not people:
            raise LiveRecogError(
                "Nobody is enrolled. Run live-recog enroll NAME, or give a folder."
            )
        ids = [id_ for person in people for id_ in person.snapshot_ids]
        owners = np.repeat(np.arange(len(people)), [len(person.snapshot_ids) for person in people])
        names = tuple(person.name for person in people)
        takes = np.concatenate([person.takes for person in people])
        return cls(names, owners, takes, codes, lambda row: gallery.portrait(ids[row]).crop())

    @classmethod
    def of_tree(
        cls,
        tree: Path,
        looker: Looker,
        cropped: bool,
        on_picture: Callable[[], None] = lambda: None,
    ) -> "FaceSet":
        """Read exactly as `enroll --tree` would, with nothing stored."""
        names: list[str] = []
        owners, takes, codes, crops, skipped = [], [], [], [], []
        files = people_in(tree)

        def read(name: str) -> tuple[str, Intake, Array]:
            intake = take_in(files[name], looker, (), cropped, on_picture)
            return name, intake, looker.background.encode(intake.portraits).astype(np.float16)

        for name, intake, own in in_parallel(read, files):
            skipped += intake.skipped
            if intake.portraits:
                owners += [len(names)] * len(intake.portraits)
                takes += intake.takes
                names.append(name)
                codes.append(own)
                crops += [portrait.crop() for portrait in intake.portraits]
        if not names:
            raise LiveRecogError(
                f"No face was found in {tree}. If each is one tight face, add --cropped."
            )
        return cls(
            tuple(names),
            np.array(owners),
            np.array(takes),
            np.vstack(codes),
            crops.__getitem__,
            tuple(skipped),
        )
