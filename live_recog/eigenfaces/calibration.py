"""From cues to the odds that the closest person is the right one.

This is logistic regression with one small hidden layer. `training/calibration.py` fits it, and
docs/accuracy.md gives the method and its figures.
"""

import math
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from cascades.arrays import Array
from live_recog.eigenfaces.cues import LOG_PEOPLE


@dataclass(frozen=True, eq=False)
class Calibration:
    lowest: Array
    highest: Array
    """(cues,) the range that the fit saw. A cue beyond it counts as if at the edge."""
    hidden: Array
    """(cues + 1, units), the biases last."""
    output: Array
    """(units + 1,), the bias last."""
    shares: Array
    """Percentages of strangers, ascending..."""
    thresholds: Array
    """...and the score that lets no more through, in nearly every room of the fit."""

    def scores(self, cues: Array) -> Array:
        """(..., cues) to (...) log odds, given that members and strangers are equally common."""
        seen = np.minimum(np.maximum(cues, self.lowest), self.highest)
        units = np.tanh(seen @ self.hidden[:-1] + self.hidden[-1])
        # Past the largest fitted gallery, twice the people is twice the chance that a stranger
        # looks like one of them.
        crowding = cues[..., LOG_PEOPLE] - seen[..., LOG_PEOPLE]
        return np.asarray(units @ self.output[:-1] + self.output[-1] - crowding)

    def threshold(self, percent: float) -> float:
        return float(np.interp(math.log(percent), np.log(self.shares), self.thresholds))

    def save(self, path: Path) -> None:
        np.savez(path, allow_pickle=False, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Calibration:
        with np.load(path) as stored:
            return cls(*(stored[field.name] for field in fields(cls)))


def confidence(score: float) -> float:
    """The chance that the closest person is right, if members and strangers are equally common."""
    return 0.5 + 0.5 * math.tanh(score / 2)
