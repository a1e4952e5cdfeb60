"""Groups of people who were photographed in the same conditions: simulated ones, and real ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cascades.aligner import shipped_aligner
from cascades.arrays import Array
from cascades.face import Portrait
from cascades.finder import FACE_FIT, FaceFinder
from cascades.pose import Pose
from enroll.photos import read_photo
from training.covers import cover
from training.methods import Method
from training.rooms import Room
from training.scoring_sets import CROPPED, read_protocol
from training.spoiling import Camera, smear
from training.teacher import Example
from training.turning import turn

_MOST_PHOTOS = 8  # of one person in one room
_ELSEWHERE = 3  # of those are taken again in a second room
_UNPOSED = 3  # and again covered, blurred or turned
_POOR_CAMERAS, _UNPOSED_GROUPS, _COVERED_GROUPS = 10, 12, 7  # for each real set
_LIGHTS, _PHOTOS_IN_A_LIGHT = 8, 7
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
    people: list[list[Example]], shots: int, method: Method, rng: np.random.Generator
) -> Group:
    """Everyone sits for `shots` snapshots and one probe in a random room. Their other photos stand
    for other days, in that room and in a second one.
    """
    first, second = (None if rng.random() < _PLAIN_SHARE else Room.random(rng) for _ in range(2))
    if first and rng.random() < 0.5:
        second = first.relit(rng)
    portraits: list[Portrait] = []
    photos: list[int] = []

    def visit(room: Room | None, example: Example, count: int = 1, posed: bool = True) -> Array:
        photo, example = id(example), example if posed else _unposed(example, rng)
        taken = room.sitting(example, count, rng) if room else [_as_it_is(example)]
        portraits.extend(taken)
        # Each shot of a sitting has moved, so counts as a photo of its own.
        rows = np.arange(len(portraits) - len(taken), len(portraits))
        photos.extend(rows if count > 1 else [photo])
        return rows

    albums, probes = [], []
    for own in people:
        today, *others = (own[index] for index in rng.permutation(len(own))[:_MOST_PHOTOS])
        sitting = visit(first, today, shots + 1)
        here = np.hstack([sitting[-1:], *(visit(first, other) for other in others)])
        elsewhere = [visit(second, other) for other in others[-_ELSEWHERE:]]
        elsewhere += [
            visit(first if rng.random() < 0.6 else second, other, posed=False)
            for other in [today, *others][-_UNPOSED:]
        ]
        albums.append([sitting[:shots], sitting[:shots], here[: max(len(others), 1)]])
        probes.append(np.hstack([here, *elsewhere]))
    return Group(method.encode(portraits), albums, probes, np.array(photos))


def _unposed(example: Example, rng: np.random.Generator) -> Example:
    grey, landmarks, roll = example.grey, example.landmarks, rng.random()
    if roll < 0.45:
        grey = cover(grey, Pose.of(landmarks), rng)[0]
    elif roll < 0.65:
        degrees = int(rng.choice([-1, 1]) * rng.triangular(10, 15, 60))
        grey, landmarks = turn(grey, landmarks, degrees, bool(rng.random() < 0.6))
    if roll > 0.65 or rng.random() < 0.2:
        grey = smear(grey, Pose.of(landmarks), rng)
    return replace(example, grey=grey, landmarks=landmarks)


def _as_it_is(example: Example) -> Portrait:
    start = Pose.of(example.landmarks)
    return Portrait.take(example.grey, shipped_aligner().align(example.grey, start, 1)[0])


def real_groups(folder: Path, method: Method, rng: np.random.Generator) -> Iterator[Group]:
    """A scoring set with the roles that its protocol gives: as it is, in one light, through poor
    cameras, with probes that do not pose, and with everyone in the same cover.
    """
    finder, cropped = FaceFinder(), folder.name in CROPPED
    portraits: list[Portrait] = []
    rows: dict[str, dict[str, list[int]]] = {}
    for line in read_protocol(folder):
        grey = read_photo(folder / line["path"])
        for face in [finder.whole(grey)] if cropped else finder.find(grey):
            if cropped or face.fit > FACE_FIT:
                roles = rows.setdefault(line["person"], {"enroll": [], "probe": []})
                roles[line["role"]].append(len(portraits))
                portraits.append(face.portrait)
                break
    posed = Group(
        method.encode(portraits),
        [[np.array(own["enroll"])] if own["enroll"] else [] for own in rows.values()],
        [np.array(own["probe"], int) for own in rows.values()],
        np.arange(len(portraits)),
    )
    yield posed
    for _ in range(_LIGHTS):
        yield _in_one_light(posed, method, rng)
    for camera in [Camera.poor(rng) for _ in range(_POOR_CAMERAS)]:
        shot = [_shot_again(each, camera, rng) for each in portraits]
        yield replace(posed, codes=method.encode(shot))
    examples, probes = (
        [Example(p.grey, p.landmarks, None) for p in portraits],
        np.hstack(posed.probes),
    )
    for _ in range(_UNPOSED_GROUPS):
        codes = posed.codes.copy()
        codes[probes] = method.encode([_as_it_is(_unposed(examples[n], rng)) for n in probes])
        yield replace(posed, codes=codes)
    for worn in rng.integers(2**31, size=_COVERED_GROUPS).tolist():
        dressed = [
            replace(e, grey=cover(e.grey, Pose.of(e.landmarks), rng, worn)[0]) for e in examples
        ]
        yield replace(posed, codes=method.encode(list(map(_as_it_is, dressed))))


def _in_one_light(group: Group, method: Method, rng: np.random.Generator) -> Group:
    """Everyone enrols from, and is tested on, their photos whose light is most like one photo's."""
    light = method.light(group.codes)
    alike = light @ light[rng.integers(len(light))]
    own = [
        np.hstack([*albums, probes])
        for albums, probes in zip(group.albums, group.probes, strict=True)
    ]
    nearest = [rows[np.argsort(-alike[rows])[:_PHOTOS_IN_A_LIGHT]] for rows in own]
    albums = [[np.delete(rows, np.s_[1::3])] if len(rows) > 1 else [] for rows in nearest]
    return replace(group, albums=albums, probes=nearest)


def _shot_again(portrait: Portrait, camera: Camera, rng: np.random.Generator) -> Portrait:
    landmarks = (portrait.landmarks + 0.5 + 0.5j) * camera.scale - 0.5 - 0.5j
    return Portrait.take(camera.shoot(portrait.grey, rng), landmarks)
