"""Five landmarks from a rough position, by a cascade of linear regressions.

This is the supervised descent method of Xiong and De la Torre (CVPR 2013). Started from the
last frame's landmarks, its later stages also track a face with no detector.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.gradients import direction_maps, even_out, pool
from cascades.pose import MEAN_LANDMARKS, Pose, cut

WEIGHTS = Path(__file__).parent / "weights" / "aligner.npz"

STAGES = ((40, 1.6, 10), (48, 1.35, 12), (48, 1.1, 12), (56, 1.0, 14))
"""Each stage's view: pixels across, face widths across and cells across. Wide first, then fine."""

# The square root lifts the shadows, so that the dark half of a face still has edges.
_LIFT = np.sqrt(np.arange(256, dtype=np.float32))


def stage_features(grey: Array, pose: Pose, stage: int) -> Array:
    """What one stage sees at a pose: a flat float32 vector."""
    size, span, cells = STAGES[stage]
    view = cv2.LUT(cut(grey, pose, size, span), _LIFT)
    return even_out(pool(direction_maps(view), cells)).ravel()


def apply_step(pose: Pose, step: Array) -> Array:
    """Landmarks in the picture, from a stage's 10 outputs: x, y offsets from the mean face."""
    return np.asarray(pose.centre + pose.axis * (MEAN_LANDMARKS + step.view(np.complex64)))


@dataclass(frozen=True)
class Aligner:
    """`steps[k]` is (10, features + 1) and `judge` is (features + 1,); last columns are biases."""

    steps: tuple[Array, ...]
    judge: Array

    def align(self, grey: Array, start: Pose, first_stage: int = 0) -> tuple[Array, float]:
        """Five complex landmarks, and the log odds that they sit on a face."""
        pose = start
        for stage in range(first_stage, len(self.steps)):
            features = stage_features(grey, pose, stage)
            weights = self.steps[stage]
            landmarks = apply_step(pose, weights[:, :-1] @ features + weights[:, -1])
            pose = Pose.of(landmarks)
        return landmarks, float(self.judge[:-1] @ features + self.judge[-1])

    def save(self, path: Path) -> None:
        steps = {f"step{stage}": weights for stage, weights in enumerate(self.steps)}
        np.savez(path, allow_pickle=False, judge=self.judge, **steps)


@cache
def shipped_aligner() -> Aligner:
    with np.load(WEIGHTS) as stored:
        return Aligner(tuple(stored[f"step{k}"] for k in range(len(STAGES))), stored["judge"])
