"""What the looks along one track add up to. No pixels are seen here.

Codes are pooled rather than scores, so the evidence outlives a change to the gallery.
"""

import math

import numpy as np

from cascades.arrays import Array
from live_recog.recogniser import Match, Recogniser
from live_recog.results import Label

# A long memory is what stops a stranger from being named by luck: one good moment hardly moves it.
_MEMORY_S = 60.0
_RECENT_S = 0.5
_MIN_STEP_S = 0.02
_FULL_STEP_S = 0.3  # looks closer together than this repeat each other, and count for less
_CHECKING_S = 0.5
_DOUBT_S = 2.0
# In log odds, relative to the threshold.
_EARLY_MARGIN = 3.0  # needed at the first look, and gone once checking is over
_RECENT_MARGIN = 4.0  # lets someone whose track began badly be named from the latest looks alone
_HOLD = 2.0  # a name stays until the score falls this far
_CONTRADICTION = 3.0  # or until the latest looks fall this far


class _Mean:
    def __init__(self, memory_s: float) -> None:
        self._memory_s, self._weight = memory_s, 0.0
        self.code: Array = np.zeros(1, np.float32)

    def add(self, code: Array, quality: float, step_s: float) -> None:
        weight = quality * min(step_s, _FULL_STEP_S)
        self._weight = self._weight * math.exp(-step_s / self._memory_s) + weight
        self.code = self.code + (code - self.code) * np.float32(weight / self._weight)


class Evidence:
    def __init__(self, doubted: bool = False) -> None:
        """`doubted` says that this face may be the one that was a stranger's a moment ago.

        A quick turn into other light splits a track, and must not wipe out its long memory.
        """
        self._doubted = doubted
        self.label = Label.CHECKING
        self.match: Match | None = None
        self.shaky = False
        """Whether the name is only being held: the latest looks would not earn it."""
        self._whole, self._recent = _Mean(_MEMORY_S), _Mean(_RECENT_S)
        self._span: tuple[float, float] | None = None

    @property
    def code(self) -> Array:
        """The quality-weighted mean so far."""
        return self._whole.code

    def add(self, code: Array, quality: float, time_s: float) -> None:
        first, last = self._span or (time_s, time_s)
        self._span = first, time_s
        for mean in (self._whole, self._recent):
            mean.add(code, max(quality, 1e-3), max(time_s - last, _MIN_STEP_S))

    def decide(self, recogniser: Recogniser) -> None:
        """Bring `label` and `match` up to date."""
        first, last = self._span or (0.0, 0.0)
        unsettled = max(1 - (last - first) / _CHECKING_S, 0.0)
        whole, recent = recogniser.match(np.array([self._whole.code, self._recent.code]))
        if whole is None or recent is None:
            self.label, self.match, self.shaky = Label.UNKNOWN, None, False
            return
        threshold = recogniser.threshold
        held = self.match.closest if self.match and self.label is Label.KNOWN else None

        def passes(match: Match, margin: float) -> bool:
            return match.score > threshold + (-_HOLD if match.closest == held else margin)

        upheld = recent.closest == whole.closest and recent.score > threshold - _CONTRADICTION
        doubt = _RECENT_MARGIN if self._doubted and last - first < _DOUBT_S else 0.0
        margin = _EARLY_MARGIN * unsettled + doubt
        if upheld and passes(whole, margin):
            self.label, self.match = Label.KNOWN, whole
        elif passes(recent, max(margin, _RECENT_MARGIN)):
            self.label, self.match = Label.KNOWN, recent
        else:
            self.label = Label.CHECKING if unsettled else Label.UNKNOWN
            self.match = min(whole, recent, key=lambda match: match.score)
        self.shaky = self.label is Label.KNOWN and recent.score < threshold
