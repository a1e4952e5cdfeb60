"""Fits clarity: how much of a face's fine detail a picture has kept, read from its texture alone.

Training photos go through random poor cameras, and a ridge regression learns how alike each copy's
fine code is to the original's. Half are relit first, so that harsh light does not count as unclear.
"""

import numpy as np

from cascades.aligner import shipped_aligner
from cascades.arrays import Array
from cascades.face import Portrait
from cascades.pose import Pose
from live_recog.eigenfaces.features import ASYMMETRY, FINE, PATCHES, texture
from live_recog.eigenfaces.projection import Projection
from training.spoiling import Camera, side_light
from training.teacher import Example

_FACE_PX = (28, 130)
_RIDGE = 3.0


def texture_pair(example: Example, rng: np.random.Generator) -> Array:
    """(2, d): a photo's texture, and its texture through a poor camera."""
    grey, pose = example.grey, Pose.of(example.landmarks)
    if rng.random() < 0.5:
        grey = (grey * side_light(grey.shape, pose, rng)).clip(0, 255).astype(np.uint8)
    landmarks = shipped_aligner().align(grey, pose, first_stage=1)[0]
    scale = min(np.exp(rng.uniform(*np.log(_FACE_PX))) / pose.width, 1.0)
    camera = Camera(scale, rng.uniform(0.15, 1), rng.uniform(0, 4), int(rng.integers(20, 100)))
    copy = Portrait.take(camera.shoot(grey, rng), (landmarks + 0.5 + 0.5j) * scale - 0.5 - 0.5j)
    return np.array([texture(Portrait.take(grey, landmarks)), texture(copy)])


def fit_clarity(centred_pairs: Array, fine: Projection) -> Array:
    """(d + 1,): a weight for each entry of a centred texture, then a constant."""
    originals, copies = centred_pairs.swapaxes(0, 1)
    visible = np.ones((len(copies), PATCHES), np.float32)
    kept = np.vecdot(*(fine.project(each[:, FINE], visible) for each in (originals, copies)))
    mean = copies.mean(axis=0)
    inputs = (copies - mean)[:, : ASYMMETRY.start]  # a mirror image is as clear
    gram = inputs.T @ inputs
    gram[np.diag_indices_from(gram)] += _RIDGE * np.trace(gram) / len(gram)
    weights = np.zeros_like(mean)
    weights[: ASYMMETRY.start] = np.linalg.solve(gram, inputs.T @ (kept - kept.mean()))
    return np.append(weights, kept.mean() - mean @ weights)
