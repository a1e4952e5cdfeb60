"""Fits the landmark cascade, and the judge that says whether it has landed on a face."""

import cmath

import numpy as np
from scipy import linalg
from sklearn.linear_model import LogisticRegression

from cascades.aligner import STAGES, Aligner, apply_step, stage_features
from cascades.arrays import Array
from cascades.haar import HaarDetector
from cascades.pose import MEAN_LANDMARKS, Pose
from training.spoiling import obstruct, spoil
from training.teacher import Example, mirror_landmarks

_COPIES = 5
_RIDGE = 1e-3
_JUDGE_FREEDOM = 3.0  # the inverse of its weight decay
# Spread of position (face widths), log size and angle added before each stage. The first is wider
# than the detector's error; the later ones cover a face's motion between two frames.
_JITTER = ((0.075, 0.13, 0.2), (0.04, 0.04, 0.05), (0.015, 0.02, 0.02), (0.004, 0.005, 0.005))


def _jitter(pose: Pose, spread: tuple[float, ...], rng: np.random.Generator) -> Pose:
    x, y, size, angle = rng.normal(0, [spread[0], *spread])
    return Pose(
        pose.centre + pose.axis * complex(x, y), pose.axis * cmath.exp(complex(size, angle))
    )


def _ridge(features: Array, targets: Array, weights: Array) -> Array:
    """(outputs, features + 1) weights, the bias last."""
    share = (weights / weights.sum()).astype(np.float32)
    mean, target_mean = share @ features, share @ targets
    root = np.sqrt(share)[:, None]
    scaled = (features - mean) * root
    gram = (scaled.T @ scaled).astype(float) + _RIDGE * np.eye(len(mean))
    slopes = linalg.solve(gram, scaled.T @ ((targets - target_mean) * root), assume_a="pos").T
    return np.column_stack([slopes, target_mean - slopes @ mean]).astype(np.float32)


def fit_aligner(examples: list[Example], scenes: list[Array], rng: np.random.Generator) -> Aligner:
    pictures, truths = [], []
    for example in examples:
        for copy in range(_COPIES):
            grey, landmarks = example.grey, example.landmarks
            if rng.random() < 0.5:
                grey, landmarks = grey[:, ::-1].copy(), mirror_landmarks(landmarks, grey.shape[1])
            if copy >= 2:
                grey = spoil(grey, Pose.of(landmarks), rng)
            pictures.append(obstruct(grey, Pose.of(landmarks), rng))
            truths.append(landmarks)

    poses, steps = [Pose.of(truth) for truth in truths], []
    for stage in range(len(STAGES)):
        poses = [_jitter(pose, _JITTER[stage], rng) for pose in poses]
        seen = np.array(
            [stage_features(*pair, stage) for pair in zip(pictures, poses, strict=True)]
        )
        offsets = [
            (t - p.centre) / p.axis - MEAN_LANDMARKS for t, p in zip(truths, poses, strict=True)
        ]
        wanted = np.array(offsets, np.complex64).view(np.float32)
        # Faces that an earlier stage lost should not blunt the fine stages.
        lost = np.linalg.norm(wanted, axis=1)
        steps.append(_ridge(seen, wanted, 1 / (1 + (lost / (2 * np.median(lost))) ** 2)))
        moves = seen @ steps[-1][:, :-1].T + steps[-1][:, -1]
        poses = [Pose.of(apply_step(*pair)) for pair in zip(poses, moves, strict=True)]
        errors = np.abs((moves - wanted).view(np.complex64)).mean(axis=1)
        print(
            f"aligner stage {stage}: median error {np.median(errors):.4f} face widths", flush=True
        )

    unjudged = Aligner(tuple(steps), np.zeros(seen.shape[1] + 1, np.float32))
    false_faces = [
        stage_features(grey, pose, len(STAGES) - 1)
        for grey, pose in false_alarms(unjudged, examples, scenes, rng)
    ]
    return Aligner(tuple(steps), _fit_judge(seen[errors < 0.04][::2], np.array(false_faces)))


def false_alarms(
    aligner: Aligner, examples: list[Example], scenes: list[Array], rng: np.random.Generator
) -> list[tuple[Array, Pose]]:
    """Where the aligner settles when it starts on something that is not a face."""
    detector = HaarDetector()
    starts: list[tuple[Array, Pose, Pose | None]] = []
    for scene in scenes:
        for turned in (np.rot90(side, k).copy() for side in (scene, scene.T) for k in range(4)):
            tilts = (0.0, *detector.tilts)
            poses = [hit.pose for tilt in tilts for hit in detector.detect(turned, 20, tilt)]
            poses += [_anywhere(turned, rng) for _ in range(12)]
            starts += [(turned, pose, None) for pose in poses]
    for example in examples:
        starts.append((example.grey, _anywhere(example.grey, rng), Pose.of(example.landmarks)))
    alarms = []
    for grey, start, face in starts:
        end = Pose.of(aligner.align(grey, start)[0])
        if face is None or not end.overlaps(face) or end.width < 0.6 * face.width:
            alarms.append((grey, end))
    return alarms


def _anywhere(grey: Array, rng: np.random.Generator) -> Pose:
    height, width = grey.shape
    centre = complex(rng.uniform(0.1, 0.9) * width, rng.uniform(0.1, 0.9) * height)
    return Pose(centre, complex(rng.uniform(0.15, 0.6) * min(height, width)))


def _fit_judge(faces: Array, others: Array) -> Array:
    """(features + 1,) weights of a logistic regression, the bias last."""
    features = np.vstack([faces, others])
    is_face = np.arange(len(features)) < len(faces)
    judge = LogisticRegression(C=_JUDGE_FREEDOM, max_iter=500).fit(features, is_face)
    print(f"judge: {judge.score(features, is_face):.4f} right on {len(features)}", flush=True)
    return np.append(judge.coef_, judge.intercept_).astype(np.float32)
