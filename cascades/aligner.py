"""Five landmarks from a rough position, by a cascade of regressions.

This is the supervised descent method of Xiong and De la Torre (CVPR 2013), with a hidden layer in
each stage for covered and turned heads. Started from the last frame's landmarks, its later stages
also track a face with no detector.
"""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.gradients import direction_maps, even_out, pool
from cascades.pose import MEAN_LANDMARKS, Pose, cut
from cascades.regressor import Regressor
from cascades.weights_file import load_weights, save_weights

WEIGHTS = Path(__file__).parent / "weights" / "aligner.npz"

STAGES = ((40, 1.6, 10), (48, 1.35, 12), (48, 1.1, 12), (56, 1.0, 14))
"""Each stage's view: pixels across, face widths across and cells across. Wide first, then fine."""

SCOUT_STAGE = 1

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
    steps: tuple[Regressor, ...]
    """One for each stage."""
    scout: Regressor
    """From what the second stage sees, the log odds that going on will end on a face."""
    judge: Regressor
    """From what the last stage sees, the log odds that it has."""

    def align(
        self, grey: Array, start: Pose, first_stage: int = 0, give_up_below: float = -math.inf
    ) -> tuple[Array, float]:
        """Five complex landmarks, and the log odds that they sit on a face."""
        pose = start
        for stage in range(first_stage, len(self.steps)):
            features = stage_features(grey, pose, stage)
            scouting = stage == SCOUT_STAGE and give_up_below > -math.inf
            if scouting and (odds := self.scout(features).item()) < give_up_below:
                return pose.landmarks, odds
            landmarks = apply_step(pose, self.steps[stage](features))
            pose = Pose.of(landmarks)
        return landmarks, self.judge(features).item()

    def save(self, path: Path) -> None:
        arrays = self.scout.arrays("scout") | self.judge.arrays("judge")
        for stage, step in enumerate(self.steps):
            arrays |= step.arrays(f"step{stage}")
        save_weights(path, arrays)


@cache
def shipped_aligner() -> Aligner:
    stored = load_weights(WEIGHTS)
    steps = tuple(Regressor.among(stored, f"step{stage}") for stage in range(len(STAGES)))
    return Aligner(steps, Regressor.among(stored, "scout"), Regressor.among(stored, "judge"))
