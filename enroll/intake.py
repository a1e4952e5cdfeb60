"""Snapshots from photos and videos, with a reason for everything that is skipped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import IO, Protocol

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.face import Face, Portrait
from enroll.guided import MOST_SNAPSHOTS
from enroll.photos import UnreadablePhoto, read_photo
from enroll.quality import SAME_FACE, assess, pick_varied, several_of_similar_size
from enroll.video import video_frames

VIDEO_SUFFIXES = {".mp4", ".mov", ".m4v", ".mkv", ".avi", ".webm", ".mpg", ".mpeg", ".wmv", ".3gp"}
MAX_VIDEO_S = 60
"""Only this much of a video is read."""

_SAMPLES_A_SECOND = 10
_SAME_PHOTO = 0.965  # a photo saved again gives more; the next frame of a video gives less
_OTHER_PERSON = 0.18  # between the mean signatures of two stretches of one video
_OTHER_FOLDER = 0.1  # the same for two folders of photos; one person's mostly give 0.2 or more
_SEVERAL = "it shows several faces of similar size. Crop it to one person."
_NO_FACE = "no face was found. Use a picture that shows the whole face from the front."


class Examiner(Protocol):
    def real_faces(self, grey: Array, cropped: bool = False) -> list[tuple[Face, Array]]:
        """The faces in a picture, largest first, each with a signature: a unit vector."""

    def signatures(self, portraits: Sequence[Portrait]) -> Array: ...


@dataclass(frozen=True)
class Upload:
    """A photo that is not a file."""

    name: str
    content: IO[bytes]


Picture = Path | Upload | Array
"""A photo or video file, an upload, or a BGR or grey uint8 array."""


@dataclass(frozen=True)
class Note:
    source: str
    text: str


@dataclass(frozen=True, eq=False)
class Intake:
    portraits: list[Portrait]
    signatures: list[Array]
    takes: list[int]
    """Which picture or video each portrait came from."""
    skipped: list[Note]
    advice: list[Note]


def to_grey(picture: Picture) -> Array:
    if isinstance(picture, Path):
        return read_photo(picture)
    if isinstance(picture, Upload):
        return read_photo(picture.content)
    is_pixels = isinstance(picture, np.ndarray) and picture.dtype == np.uint8 and picture.size
    channels = picture.shape[2] if is_pixels and picture.ndim == 3 else 1
    if not is_pixels or picture.ndim not in (2, 3) or channels == 2:
        raise UnreadablePhoto("it is not a picture. Pass a path, or uint8 pixels in BGR or grey.")
    if channels == 1:
        return picture.reshape(picture.shape[:2])
    return cv2.cvtColor(picture[:, :, :3], cv2.COLOR_BGR2GRAY)


def take_in(
    pictures: Sequence[Picture],
    examiner: Examiner,
    existing: Sequence[Portrait] = (),
    cropped: bool = False,
    on_picture: Callable[[], None] = lambda: None,
) -> Intake:
    """One person's snapshots. Pictures that repeat each other or `existing` ones are skipped."""
    intake = Intake([], [], [], [], [])
    known = list(examiner.signatures(existing))
    for number, picture in enumerate(pictures, 1):
        source = _name_of(picture, number)
        try:
            if isinstance(picture, Path) and picture.suffix.lower() in VIDEO_SUFFIXES:
                found = _from_video(picture, examiner, cropped)
            else:
                found = [_only_face(examiner.real_faces(to_grey(picture), cropped))]
            found = [pair for pair in found if not is_repeat(pair[1], known)]
            if not found:
                raise LiveRecogError("it repeats a picture that this person already has.")
        except LiveRecogError as error:
            intake.skipped.append(Note(source, str(error)))
        else:
            intake.portraits.extend(face.portrait for face, _ in found)
            intake.signatures.extend(signature for _, signature in found)
            intake.takes.extend([number - 1] * len(found))
            known.extend(signature for _, signature in found)
            if advice := assess(found[0][0]).advice:
                intake.advice.append(Note(source, advice))
        on_picture()
    if unlike := _unlike_folders(pictures, intake):
        text = f"it seems to show another person than {unlike[0]}. Use --tree, or one at a time."
        return Intake([], [], [], [*intake.skipped, Note(str(unlike[1]), text)], [])
    return intake


def is_repeat(signature: Array, known: Sequence[Array]) -> bool:
    return any(signature @ old >= _SAME_PHOTO for old in known)


def _unlike_folders(pictures: Sequence[Picture], intake: Intake) -> tuple[Path, Path] | None:
    """Two folders that hold different people, as when --tree was forgotten."""
    folders: dict[Path, list[Array]] = {}
    for take, signature in zip(intake.takes, intake.signatures, strict=True):
        if isinstance(picture := pictures[take], Path):
            folders.setdefault(picture.parent, []).append(signature)
    means = {folder: np.mean(own, axis=0) for folder, own in folders.items() if len(own) >= 3}
    for (one, first), (other, second) in pairwise(means.items()):
        if first @ second < _OTHER_FOLDER * np.linalg.norm(first) * np.linalg.norm(second):
            return one, other
    return None


def _name_of(picture: Picture, number: int) -> str:
    if isinstance(picture, Upload):
        return picture.name
    return str(picture) if isinstance(picture, Path) else f"picture {number}"


def _only_face(faces: list[tuple[Face, Array]]) -> tuple[Face, Array]:
    if not faces:
        raise LiveRecogError(_NO_FACE)
    if several_of_similar_size([face for face, _ in faces]):
        raise LiveRecogError(_SEVERAL)
    return faces[0]


def _from_video(path: Path, examiner: Examiner, cropped: bool) -> list[tuple[Face, Array]]:
    """The best of the one person who is alone in view for longest."""
    from scipy.sparse.csgraph import connected_components

    seen, crowded = [], 0
    with video_frames(str(path.absolute()), "it") as (frames, fps):
        step = max(round(fps / _SAMPLES_A_SECOND), 1)
        for frame in islice(frames, 0, round(MAX_VIDEO_S * fps), step):
            faces = examiner.real_faces(to_grey(frame), cropped)
            if several_of_similar_size([face for face, _ in faces]):
                crowded += 1
            else:
                seen += faces[:1]
    if crowded > len(seen):
        raise LiveRecogError(_SEVERAL)
    if not seen:
        raise LiveRecogError(_NO_FACE)
    signatures = np.array([signature for _, signature in seen])
    groups = connected_components(signatures @ signatures.T > SAME_FACE)[1]
    sizes = np.bincount(groups)
    means = np.array([signatures[groups == group].mean(axis=0) for group in range(len(sizes))])
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    if np.any((sizes > sizes.max() / 2) & (means @ means[sizes.argmax()] < _OTHER_PERSON)):
        raise LiveRecogError("it shows more than one person. Cut it down to one.")
    own = np.flatnonzero(groups == sizes.argmax())
    scores = [assess(seen[index][0]).score for index in own]
    return [seen[own[index]] for index in pick_varied(signatures[own], scores, MOST_SNAPSHOTS)]
