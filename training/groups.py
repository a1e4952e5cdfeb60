"""Groups of people who were photographed in the same conditions: simulated ones, and real ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cascades.aligner import shipped_aligner
from cascades.arrays import Array
from cascades.face import Portrait
from cascades.finder import FaceFinder
from cascades.pose import Pose
from enroll.photos import read_photo
from live_recog.eigenfaces.background import Background
from live_recog.eigenfaces.faceness import is_face
from training.rooms import Room, plate_of
from training.scoring_sets import CROPPED, read_protocol
from training.spoiling import Camera
from training.teacher import Example

_MOST_PHOTOS = 8  # of one person in one room
_ELSEWHERE = 3  # of those are taken again in a second room
_POOR_CAMERAS = 8  # for each real set
_PLAIN_SHARE = 0.2  # of rooms leave the photos as they are


@dataclass(frozen=True, eq=False)
class Group:
    """Each person's faces, as rows of `codes`."""

    codes: Array
    albums: list[list[Array]]
    """For each person, the sets of rows that they might enrol from. It may be empty."""
    probes: list[Array]
    """For each person, the rows to test on."""
    photos: Array
    """(n,) equal for rows that are one photo, so that it is never both enrolled and tested."""


def simulated_group(
    people: list[list[Example]], shots: int, background: Background, rng: np.random.Generator
) -> Group:
    """Everyone sits for `shots` snapshots and one probe in a random room. Their other photos stand
    for other days, in that room and in a second one.
    """
    first, second = (None if rng.random() < _PLAIN_SHARE else Room.random(rng) for _ in range(2))
    if first and rng.random() < 0.5:
        second = first.relit(rng)
    portraits: list[Portrait] = []
    photos: list[int] = []

    def visit(room: Room | None, example: Example, count: int = 1) -> Array:
        taken = room.sitting([plate_of(example)] * count, rng) if room else [_as_it_is(example)]
        portraits.extend(taken)
        # Each shot of a sitting has moved, so counts as a photo of its own.
        rows = np.arange(len(portraits) - len(taken), len(portraits))
        photos.extend(rows if count > 1 else [id(example)])
        return rows

    albums, probes = [], []
    for own in people:
        today, *others = (own[index] for index in rng.permutation(len(own))[:_MOST_PHOTOS])
        sitting = visit(first, today, shots + 1)
        here = np.hstack([sitting[-1:], *(visit(first, other) for other in others)])
        elsewhere = [visit(second, other) for other in others[-_ELSEWHERE:]]
        albums.append([sitting[:shots], sitting[:shots], here[: max(len(others), 1)]])
        probes.append(np.hstack([here, *elsewhere]))
    return Group(background.encode(portraits), albums, probes, np.array(photos))


def _as_it_is(example: Example) -> Portrait:
    start = Pose.of(example.landmarks)
    return Portrait.take(example.grey, shipped_aligner().align(example.grey, start, 1)[0])


def real_groups(folder: Path, background: Background, rng: np.random.Generator) -> Iterator[Group]:
    """A scoring set with the roles that its protocol gives: as it is, then through poor cameras."""
    finder, cropped = FaceFinder(), folder.name in CROPPED
    portraits: list[Portrait] = []
    rows: dict[str, dict[str, list[int]]] = {}
    for line in read_protocol(folder):
        grey = read_photo(folder / line["path"])
        for face in [finder.whole(grey)] if cropped else finder.find(grey):
            distance = background.distance(background.encode([face.portrait]))[0]
            if is_face(face.fit, float(distance), cropped):
                roles = rows.setdefault(line["person"], {"enroll": [], "probe": []})
                roles[line["role"]].append(len(portraits))
                portraits.append(face.portrait)
                break
    for camera in [None, *(Camera.poor(rng) for _ in range(_POOR_CAMERAS))]:
        shot = [_shot_again(each, camera, rng) for each in portraits] if camera else portraits
        yield Group(
            background.encode(shot),
            [[np.array(own["enroll"])] if own["enroll"] else [] for own in rows.values()],
            [np.array(own["probe"], int) for own in rows.values()],
            np.arange(len(shot)),
        )


def _shot_again(portrait: Portrait, camera: Camera, rng: np.random.Generator) -> Portrait:
    landmarks = (portrait.landmarks + 0.5 + 0.5j) * camera.scale - 0.5 - 0.5j
    return Portrait.take(camera.shoot(portrait.grey, rng), landmarks)
