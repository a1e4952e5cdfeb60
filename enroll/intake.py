"""The people who appear in photos and videos, with a reason for each file that shows nobody."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Protocol

import cv2
import numpy as np

from cascades.arrays import Array, linked_groups
from cascades.errors import LiveRecogError
from cascades.face import Face, Portrait
from cascades.heads import head_moved_to
from cascades.threads import in_parallel
from enroll.guided import MOST_SNAPSHOTS
from enroll.photos import UnreadablePhoto, read_photo
from enroll.quality import SIMILAR_SIZE, Likeness, assess, pick_varied
from enroll.video import video_frames

VIDEO_SUFFIXES = {".mp4", ".mov", ".m4v", ".mkv", ".avi", ".webm", ".mpg", ".mpeg", ".wmv", ".3gp"}
MAX_VIDEO_S = 60
"""Only this much of a video is read."""

_SAMPLES_A_SECOND = 10
_NO_FACE = "no face was found. Use a picture that shows the whole face from the front."


class Examiner(Protocol):
    @property
    def likeness(self) -> Likeness: ...

    def real_faces(self, grey: Array, cropped: bool = False) -> list[tuple[Face, Array]]:
        """The faces in a picture, largest first, each with its code."""

    def signature(self, codes: Array) -> Array:
        """Unit vectors, whose dot product says how alike two faces are."""


@dataclass(frozen=True)
class Upload:
    """A photo that is not a file."""

    name: str
    content: IO[bytes]
    most_bytes: float = math.inf
    """Of memory, to read it."""


Picture = Path | Upload | Array
"""A photo or video file, an upload, or a BGR or grey uint8 array."""

Photo = str | Picture


@dataclass(frozen=True)
class Note:
    source: str
    text: str


@dataclass(frozen=True, eq=False)
class Subject:
    """One face in a photo, or one face's best moments in a video or a capture."""

    portraits: Sequence[Portrait]
    codes: Array
    prominent: bool = True
    """Whether it is in view for long enough, and large enough, to be who the picture is of."""
    advice: str | None = None


@dataclass(frozen=True, eq=False)
class Take:
    """One photo, video or capture."""

    source: str
    subjects: Sequence[Subject]


def to_grey(picture: Picture) -> Array:
    if isinstance(picture, Path):
        return read_photo(picture)
    if isinstance(picture, Upload):
        return read_photo(picture.content, most_bytes=picture.most_bytes)
    return grey_pixels(picture)


def grey_pixels(picture: Array) -> Array:
    """A new grey array, from BGR, BGRA or grey uint8 pixels."""
    is_pixels = isinstance(picture, np.ndarray) and picture.dtype == np.uint8 and picture.size
    channels = picture.shape[2] if is_pixels and picture.ndim == 3 else 1
    if not is_pixels or picture.ndim not in (2, 3) or channels not in (1, 3, 4):
        raise UnreadablePhoto("it is not a picture. Pass uint8 pixels in BGR or grey.")
    if channels == 1:
        return picture.reshape(picture.shape[:2]).copy()
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def photo_in_grey(photo: Photo) -> Array:
    """As `to_grey`, but an error names the photo."""
    try:
        return to_grey(Path(photo) if isinstance(photo, str) else photo)
    except UnreadablePhoto as error:
        raise LiveRecogError(f"Cannot read {photo_name(photo)}: {error}") from None


def photo_name(photo: Photo, otherwise: str = "the picture") -> str:
    if isinstance(photo, Upload):
        return photo.name
    return str(photo) if isinstance(photo, str | Path) else otherwise


def read_takes(
    pictures: Sequence[Picture],
    examiner: Examiner,
    cropped: bool = False,
    on_picture: Callable[[], None] = lambda: None,
    on_all_cores: bool = False,
) -> tuple[list[Take], list[Note]]:
    """The pictures that show a face, and the reasons why the others do not."""

    def read(index: int) -> Take | Note:
        picture = pictures[index]
        source = photo_name(picture, f"picture {index + 1}")
        try:
            if isinstance(picture, Path) and picture.suffix.lower() in VIDEO_SUFFIXES:
                seen = _faces_over_time(picture, examiner, cropped)
            else:
                seen = [[pair] for pair in examiner.real_faces(to_grey(picture), cropped)]
        except LiveRecogError as error:
            return Note(source, str(error))
        finally:
            on_picture()
        return Take(source, _subjects(seen, examiner)) if seen else Note(source, _NO_FACE)

    rows = range(len(pictures))
    found = list(in_parallel(read, rows) if on_all_cores else map(read, rows))
    return [t for t in found if isinstance(t, Take)], [n for n in found if isinstance(n, Note)]


def _faces_over_time(
    path: Path, examiner: Examiner, cropped: bool
) -> list[list[tuple[Face, Array]]]:
    """A video's faces, grouped into chains in which each is like another, or is the same head a
    moment later.
    """
    seen: list[tuple[Face, Array]] = []
    followed, earlier, before = [], np.empty(0), range(0)
    with video_frames(str(path.absolute()), path.name, _SAMPLES_A_SECOND) as (frames, fps):
        for grey in map(to_grey, islice(frames, round(MAX_VIDEO_S * fps))):
            start = len(seen)
            seen += examiner.real_faces(grey, cropped)
            now = range(start, len(seen))
            for old in before if grey.shape == earlier.shape else ():
                if head := head_moved_to(earlier, grey, seen[old][0].pose):
                    followed += [(old, new) for new in now if head.overlaps(seen[new][0].pose)]
            earlier, before = grey, now
    if not seen:
        return []
    signatures = examiner.signature(np.array([code for _, code in seen]))
    alike = signatures @ signatures.T
    links = alike > examiner.likeness.same_face
    for pair in followed:
        links[pair] = alike[pair] > examiner.likeness.turning_face
    chains = linked_groups(links)
    return [
        [seen[row] for row in np.flatnonzero(chains == chain)] for chain in range(chains.max() + 1)
    ]


def _subjects(seen: list[list[tuple[Face, Array]]], examiner: Examiner) -> list[Subject]:
    """Longest in view first, and then largest."""
    seen = sorted(seen, key=len, reverse=True)
    lasting = np.array([len(own) > len(seen[0]) / 2 for own in seen])
    widths = np.array([np.median([face.pose.width for face, _ in own]) for own in seen])
    prominent = lasting & (widths >= SIMILAR_SIZE * widths[lasting].max())
    subjects = []
    for own, is_prominent in zip(seen, prominent.tolist(), strict=True):
        codes, qualities = np.array([code for _, code in own]), [assess(face) for face, _ in own]
        picked = pick_varied(
            examiner.signature(codes),
            [quality.score for quality in qualities],
            MOST_SNAPSHOTS,
            examiner.likeness.same_moment,
        )
        portraits = [own[row][0].portrait for row in picked]
        subjects.append(
            Subject(portraits, codes[picked], is_prominent, qualities[picked[0]].advice)
        )
    return subjects
