"""What the aligner learns from: faces that are covered, turned or blurred, and false alarms."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from cascades.aligner import Aligner
from cascades.arrays import Array
from cascades.haar import HaarDetector
from cascades.pose import Pose, cut
from training.covers import cover
from training.spoiling import frame_tightly, smear, spoil
from training.teacher import Example, mirror_landmarks
from training.turning import turn

KINDS = ("plain", "plain", "covered", "covered", "turned", "turned", "tipped")
"""Of the copies of each photo."""

_PLATE_PX, _PLATE_SPAN = 132, 2.0
_PLATE_POSE = Pose((_PLATE_PX - 1) / 2 * (1 + 1j), _PLATE_PX / _PLATE_SPAN)
_FALSE_ALARMS_A_SCENE = 1400
_TEMPTING_FIT = -5.0


@dataclass(frozen=True, eq=False)
class Sample:
    grey: Array
    start: Pose
    """Where a detector would put it."""
    landmarks: Array


@cache
def _detector() -> HaarDetector:
    return HaarDetector()


def _altered(grey: Array, landmarks: Array, kind: str, rng: np.random.Generator) -> Sample:
    pose = Pose.of(landmarks)
    plate = cut(grey, pose, _PLATE_PX, _PLATE_SPAN)
    landmarks = _PLATE_POSE.centre + _PLATE_POSE.axis * (landmarks - pose.centre) / pose.axis
    if rng.random() < 0.5:
        plate, landmarks = plate[:, ::-1].copy(), mirror_landmarks(landmarks, _PLATE_PX)
    if rng.random() < {"plain": 0, "covered": 1}.get(kind, 0.1):
        plate = cover(plate, _PLATE_POSE, rng)[0]
    if rng.random() < 0.55:
        plate = spoil(plate, _PLATE_POSE, rng)
    if kind == "turned":
        further = 1 if landmarks[2].real > _PLATE_POSE.centre.real else -1
        plate, landmarks = turn(plate, landmarks, further * int(rng.triangular(10, 70, 88)), True)
    elif kind == "tipped":
        degrees = rng.integers(15, 40) if rng.random() < 0.25 else -rng.integers(15, 62)
        plate, landmarks = turn(plate, landmarks, int(degrees), False)
    pose = Pose.of(landmarks)
    if rng.random() < (0.15 if kind == "plain" else 0.4):
        plate = smear(plate, _PLATE_POSE, rng)
    if rng.random() < (0.25 if kind == "plain" else 0.05):
        plate = frame_tightly(plate, pose, rng)
    # A detector boxes the whole head, of which a turned face is one side.
    centre = pose.centre + (_PLATE_POSE.centre - pose.centre) * rng.uniform(0, 0.7)
    return Sample(
        plate, Pose(centre, pose.axis + (_PLATE_POSE.axis - pose.axis) * rng.random()), landmarks
    )


def face_samples(example: Example, rng: np.random.Generator) -> list[Sample]:
    return [_altered(example.grey, example.landmarks, kind, rng) for kind in KINDS]


def false_alarms(scene: Array, rng: np.random.Generator) -> list[Sample]:
    """Where the detector fires in a scene. Some are altered as faces are, so that painted glasses
    or a warp alone do not make a face.
    """
    found = []
    for turned in (np.rot90(side, k).copy() for side in (scene, scene.T) for k in range(4)):
        for grey, tilt in ((turned, 0), (turned, rng.uniform(0.3, 0.8)), (~turned, 0)):
            found += [
                (grey, hit.pose) for hit in _detector().detect(grey, rng.uniform(20, 28), tilt)
            ]
    samples = []
    for row in rng.permutation(len(found))[:_FALSE_ALARMS_A_SCENE]:
        grey, pose = found[row]
        altered = row % 5 == 0 and _altered(grey, pose.landmarks, rng.choice(KINDS), rng)
        samples.append(altered or Sample(grey, pose, pose.landmarks))
    return samples


def parts_of_people(example: Example, rng: np.random.Generator) -> list[Sample]:
    """Where the detector fires on an ear, a collar or the wall, and one place at random."""
    face, grey = Pose.of(example.landmarks), example.grey
    anywhere = complex(*rng.uniform(0, grey.shape[::-1])), face.width * rng.uniform(0.3, 1)
    hits = [hit.pose for hit in _detector().detect(grey, face.width / 3)]
    apart = [pose for pose in [*hits, Pose(*anywhere)] if not is_on(pose, face)]
    return [Sample(grey, pose, example.landmarks) for pose in apart[-3:]]


def is_on(pose: Pose, face: Pose) -> bool:
    return pose.overlaps(face) and 0.6 < pose.width / face.width < 1.7


def tempting_places(
    aligner: Aligner, picture: tuple[Array, Pose | None], rng: np.random.Generator
) -> list[tuple[Array, Pose]]:
    """Where the aligner nearly sees a face, in one spoiled view of a picture, and is wrong.

    `picture` comes with the pose of the one face in it, if it has one.
    """
    grey, face = picture
    lamp = Pose(complex(*rng.uniform(0, grey.shape[::-1])), complex(rng.uniform(60, 300)))
    grey = spoil(grey, lamp, rng) if rng.random() < 0.7 else grey
    if face is None:
        grey = np.rot90(grey.T if rng.random() < 0.5 else grey, int(rng.integers(4))).copy()
    if rng.random() < 0.4:
        grey = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.5, 2))
    places = []
    for hit in _detector().detect(grey, rng.uniform(20, 36), rng.normal(0, 0.4)):
        landmarks, fit = aligner.align(grey, hit.pose, give_up_below=_TEMPTING_FIT)
        if fit > _TEMPTING_FIT:
            landmarks, fit = aligner.align(grey, Pose.of(landmarks), first_stage=1)
            if fit > _TEMPTING_FIT and not (face and is_on(Pose.of(landmarks), face)):
                places.append((grey, Pose.of(landmarks)))
    return places
