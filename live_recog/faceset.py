"""People's faces, from a gallery or a folder, loaded for study."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.gallery import Gallery
from enroll.intake import Note, take_in
from enroll.tree import people_in
from live_recog.fitting import gallery_codes
from live_recog.looking import Looker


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
        for name, files in people_in(tree).items():
            intake = take_in(files, looker, (), cropped, on_picture)
            skipped += intake.skipped
            if intake.portraits:
                owners += [len(names)] * len(intake.portraits)
                takes += intake.takes
                names.append(name)
                codes.append(looker.background.encode(intake.portraits).astype(np.float16))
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
