"""Fits the landmark cascade, and the judges that say whether it is landing on a face."""

import cmath
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
from scipy import linalg

from cascades.aligner import SCOUT_STAGE, STAGES, Aligner, apply_step, stage_features
from cascades.arrays import Array
from cascades.pose import MEAN_LANDMARKS, Pose
from cascades.regressor import Regressor
from training.aligner_samples import (
    KINDS,
    Sample,
    face_samples,
    false_alarms,
    is_on,
    parts_of_people,
    tempting_places,
)
from training.networks import fit_network, mean_network
from training.teacher import Example
from training.workers import seeded_map

_RIDGE = 1e-3
_UNITS, _EPOCHS = 64, 14
_JUDGES = 2  # averaged, which steadies the odds of rare things
_VIEWS_A_SCENE, _VIEWS_A_ROOM, _TEMPTING_WEIGHT = 40, 6, 4.0
_LANDED = 0.07  # face widths from the true landmarks, on average
# Spread of position (face widths), log size and angle added before each stage. The first is wider
# than the detector's error; the later ones cover a face's motion between two frames.
_JITTER = ((0.085, 0.14, 0.22), (0.04, 0.04, 0.05), (0.015, 0.02, 0.02), (0.004, 0.005, 0.005))


def _jitter(pose: Pose, spread: tuple[float, ...], rng: np.random.Generator) -> Pose:
    x, y, size, angle = rng.normal(0, [spread[0], *spread])
    return Pose(
        pose.centre + pose.axis * complex(x, y), pose.axis * cmath.exp(complex(size, angle))
    )


def _fit_step(features: Array, targets: Array, weights: Array) -> Regressor:
    """A network finds the units. Ridge regression then sets the outputs, which it does exactly."""
    weights = (weights / weights.mean()).astype(np.float32)
    rough = fit_network(features, targets / targets.std(), _UNITS, _EPOCHS, weights)
    first, biases = rough.first, rough.biases
    inputs = np.hstack([features, np.maximum(features @ first.T + biases, 0)])
    share = weights / len(weights)
    mean, target_mean, root = share @ inputs, share @ targets, np.sqrt(share)[:, None]
    inputs -= mean
    inputs *= root
    gram = (inputs.T @ inputs).astype(float) + _RIDGE * np.eye(len(mean))
    slopes = linalg.solve(gram, inputs.T @ ((targets - target_mean) * root), assume_a="pos").T
    slopes = slopes.astype(np.float32)
    return Regressor(
        np.vstack([slopes[:, :-_UNITS], first]),
        np.hstack([np.zeros(len(slopes), np.float32), biases]),
        slopes[:, -_UNITS:],
        target_mean - slopes @ mean,
    )


def _seen(samples: list[Sample], poses: list[Pose], stage: int) -> Array:
    return np.array([stage_features(s.grey, p, stage) for s, p in zip(samples, poses, strict=True)])


def fit_aligner(
    examples: list[Example], scenes: list[Array], rooms: list[Example], seed: int
) -> Aligner:
    """`scenes` have no face. `rooms` have one each, and only what is around it is used."""
    faces = list(chain(*seeded_map(face_samples, examples, seed)))
    alarms = list(chain(*seeded_map(false_alarms, scenes, seed)))
    parts = list(chain(*seeded_map(parts_of_people, examples[::3], seed)))
    aligner, seen, is_face = _fit_cascade(faces, alarms, parts, np.random.default_rng(seed))
    return _with_harder_judge(aligner, seen, is_face, scenes, rooms, seed)


def _with_harder_judge(
    aligner: Aligner,
    seen: Array,
    is_face: Array,
    scenes: list[Array],
    rooms: list[Example],
    seed: int,
) -> Aligner:
    """The judge is fitted again, with the mistakes that it makes in many more views."""
    pictures: list[tuple[Array, Pose | None]] = [(scene, None) for scene in scenes * _VIEWS_A_SCENE]
    pictures += [(room.grey, Pose.of(room.landmarks)) for room in rooms * _VIEWS_A_ROOM]
    places = list(chain(*seeded_map(partial(tempting_places, aligner), pictures, seed)))
    print(f"judge: {len(places)} tempting places", flush=True)
    weights = np.append(np.ones(len(seen)), np.full(len(places), _TEMPTING_WEIGHT))
    seen = np.vstack([seen, [stage_features(*place, len(STAGES) - 1) for place in places]])
    is_face = np.append(is_face, np.zeros(len(places), bool))
    judges = [
        fit_network(seen, is_face, _UNITS, _EPOCHS, weights, seed + n) for n in range(_JUDGES)
    ]
    return replace(aligner, judge=mean_network(judges))


def _fit_cascade(
    faces: list[Sample], alarms: list[Sample], parts: list[Sample], rng: np.random.Generator
) -> tuple[Aligner, Array, Array]:
    """Also returns what the judge learned from: the last stage's features, and which are faces."""
    samples, count = faces + alarms + parts, len(faces)
    poses, steps = [sample.start for sample in samples], []
    for stage in range(len(STAGES)):
        poses[:count] = [_jitter(pose, _JITTER[stage], rng) for pose in poses[:count]]
        seen = _seen(samples, poses, stage)
        offsets = [
            (face.landmarks - pose.centre) / pose.axis - MEAN_LANDMARKS
            for face, pose in zip(faces, poses, strict=False)
        ]
        wanted = np.array(offsets, np.complex64).view(np.float32)
        # Faces that an earlier stage lost should not blunt the fine stages.
        lost = np.linalg.norm(wanted, axis=1)
        steps.append(_fit_step(seen[:count], wanted, 1 / (1 + (lost / (2 * np.median(lost))) ** 2)))
        moves = steps[-1](seen)
        poses = [Pose.of(apply_step(*pair)) for pair in zip(poses, moves, strict=True)]
        errors = np.abs((moves[:count] - wanted).view(np.complex64)).mean(axis=1)
        medians = np.median(errors.reshape(-1, len(KINDS)), axis=0).astype(float).round(4).tolist()
        print(
            f"aligner stage {stage}: median error",
            dict(zip(KINDS, medians, strict=True)),
            flush=True,
        )
        if stage == SCOUT_STAGE:
            scouted = seen

    strayed = [
        not is_on(pose, Pose.of(part.landmarks))
        for part, pose in zip(parts, poses[-len(parts) :], strict=True)
    ]
    rows = np.flatnonzero(np.hstack([errors < _LANDED, np.ones(len(alarms), bool), strayed]))
    scout, judge = (
        fit_network(view[rows], rows < count, _UNITS, _EPOCHS) for view in (scouted, seen)
    )
    return Aligner(tuple(steps), scout, judge), seen[rows], rows < count
