"""Signs of life along one track: in the eyes, in the mouth, and in a turn of the head.

Each sign is a small logistic model of the cues. Their odds add up over the latest views.
"""

from collections import deque

import numpy as np

from cascades.aligner import Aligner
from cascades.arrays import Array
from cascades.finder import SURE_FIT
from cascades.pose import Pose
from live_recog.liveness.sheet import Leftover, Sheet

CUES = (*Leftover._fields, "newness", "nose_swing")

_VIEWS = 25  # whose odds are added up
_EVERY_S = 0.09  # a blink lasts about 0.15 s
_PICTURE_AFTER_VIEWS, _PICTURE_AFTER_S = 10, 3.0
_REMEMBERED = 15  # views, for the blur and the nose
_FLOORS = np.array(Leftover(0.02, 0.02, 3e-3, 1e-4, 1e-4, 1e-4))  # about what rounding leaves
_FULL_SWING = 0.3  # of the distance between the eyes


class Cues:
    """Measures one face, about ten times a second."""

    def __init__(self, aligner: Aligner, grey: Array, pose: Pose, time_s: float) -> None:
        self._aligner, self._sheet, self._at_s = aligner, Sheet(grey, pose), time_s
        self._blurs: deque[float] = deque(maxlen=_REMEMBERED)
        self._noses: deque[float] = deque(maxlen=_REMEMBERED)
        self.views = 0
        self._note_nose(grey, pose)

    def measure(self, grey: Array, pose: Pose, time_s: float) -> Array | None:
        """In the order of `CUES`, or None if it is too soon."""
        if time_s - self._at_s < _EVERY_S:
            return None
        self._at_s, self.views = time_s, self.views + 1
        *leftover, blur = np.log(_FLOORS + self._sheet.add(grey, pose))
        self._blurs.append(blur)
        self._note_nose(grey, pose)
        swing = min(np.ptp(self._noses or [0]), _FULL_SWING)
        return np.array([*leftover, np.mean(self._blurs), 1 / self.views, 10 * swing])

    def _note_nose(self, grey: Array, pose: Pose) -> None:
        """Its place across the triangle of the eyes and mouth. Tilting a sheet leaves that."""
        landmarks, fit = self._aligner.align(grey, pose, len(self._aligner.steps) - 1)
        if fit > SURE_FIT:
            left, right, nose = landmarks[:3]
            between = (left + right) / 2
            down = (landmarks[3:].mean() - between).conjugate()
            self._noses.append(((nose - between) * down).imag / ((right - left) * down).imag)


def odds_of_life(cues: Array, weights: Array) -> Array:
    """For (..., cues), by (signs, cues + 1) weights, the odds of each sign."""
    return np.asarray(np.exp((cues @ weights[:, :-1].T + weights[:, -1]).clip(max=60)))


class Odds:
    """Of life, from one track's latest views."""

    def __init__(self) -> None:
        self._latest: deque[float] = deque(maxlen=_VIEWS)
        self.views = 0

    def add(self, odds: float) -> bool:
        """Whether they are now enough. A poster gets new chances all day, so the longer a face
        goes with no sign, the clearer one it needs.
        """
        self._latest.append(odds)
        self.views += 1
        return sum(self._latest) > max(self.views / (2 * _VIEWS), 1)


class LifeWatch:
    def __init__(
        self, weights: Array, aligner: Aligner, grey: Array, pose: Pose, time_s: float
    ) -> None:
        self._weights, self._began_s = weights, time_s
        self._cues, self._odds = Cues(aligner, grey, pose, time_s), Odds()

    def see(self, grey: Array, pose: Pose, time_s: float) -> bool | None:
        """True at a sign of life. Until then None, and False once it has been a while."""
        cues = self._cues.measure(grey, pose, time_s)
        if cues is not None and self._odds.add(odds_of_life(cues, self._weights).sum()):
            return True
        long_s, views = time_s - self._began_s, self._odds.views
        return False if long_s > _PICTURE_AFTER_S and views > _PICTURE_AFTER_VIEWS else None
