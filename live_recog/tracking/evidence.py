"""What the observations along one track add up to. No pixels are seen here.

Codes are pooled rather than scores, so the evidence outlives a change to the gallery.
"""

import math
from dataclasses import replace

import numpy as np

from cascades.arrays import Array
from live_recog.recognition.decision import Decision, Reason
from live_recog.recognition.recogniser import Recogniser

# A long memory is what stops a stranger from being named by luck: one good moment hardly moves it.
_MEMORY_S = 60.0
_RECENT_S = 0.5
_MIN_STEP_S = 0.02
_FULL_STEP_S = 0.3  # so that one observation after a gap does not outweigh all before it
_CHECKING_S = 0.5
_DOUBT_S = 2.0
# In log odds, relative to the threshold.
_EARLY_MARGIN = 2.0  # needed at the first observation, and gone once checking is over
_RECENT_MARGIN = 4.0  # lets someone whose track began badly be named on the recent mean alone
HOLD = 1.0  # a name stays until the score falls this far
_POOR = 0.5  # of the track's usual quality, as behind a hand: too poor to deny a name alone


class _Mean:
    def __init__(self, memory_s: float) -> None:
        self._memory_s, self._weight = memory_s, 0.0
        self.code: Array = np.zeros(1, np.float32)
        self.quality = 0.0

    def add(self, code: Array, quality: float, step_s: float) -> None:
        weight = quality * min(step_s, _FULL_STEP_S)
        self._weight = self._weight * math.exp(-step_s / self._memory_s) + weight
        self.code = self.code + (code - self.code) * np.float32(weight / self._weight)
        self.quality += (quality - self.quality) * weight / self._weight


class Evidence:
    def __init__(self, follows_stranger: bool = False) -> None:
        """`follows_stranger`: this track began where an unknown one ended, so it needs a higher
        score for 2 s. A quick turn can split a track, and must not wipe out its long memory.
        """
        self._follows_stranger = follows_stranger
        self.decision = Decision()
        self.checking = True
        """Whether it is too soon to call it unknown."""
        self.shaky = False
        """Whether the latest observations would not earn its name, or were too poor to tell."""
        self._whole, self._recent = _Mean(_MEMORY_S), _Mean(_RECENT_S)
        self._span: tuple[float, float] | None = None
        self._latest: Array = np.zeros(1, np.float32)
        self._last_was_poor = False
        self._clearest: tuple[Array, float] | None = None  # signature and score
        self._earned: str | None = None  # the last name that it had
        self._threshold, self._features = math.inf, ""
        self.rejections: dict[int, str] = {}
        """The ids and names of corrections that were made of this face. They last for the track."""

    @property
    def code(self) -> Array:
        """The quality-weighted mean so far."""
        return self._whole.code

    def add(self, code: Array, quality: float, time_s: float) -> None:
        first, last = self._span or (time_s, time_s)
        self._span = first, time_s
        self._last_was_poor = self.is_poor(quality)
        if not self._last_was_poor:
            self._latest = code
        for mean in (self._whole, self._recent):
            mean.add(code, max(quality, 1e-3), max(time_s - last, _MIN_STEP_S))

    @property
    def ever_named(self) -> bool:
        return self._clearest is not None

    def is_poor(self, quality: float) -> bool:
        return quality < _POOR * self._whole.quality

    def likeness_to_clearest(self, signature: Array) -> float | None:
        """To the observation that best earned a name, if any has. A face that changes by slow
        steps, as in a dissolve, is always like its last observation, but not like that one.
        """
        return float(signature @ self._clearest[0]) if self._clearest else None

    def note_rejections(self, recogniser: Recogniser) -> None:
        upheld = [no for no in recogniser.rejections if no.id in self.rejections]
        found = recogniser.rejections_of(self._whole.code[None])
        self.rejections = {no.id: no.name for no in upheld + found}

    def decide(self, recogniser: Recogniser) -> None:
        """Bring `decision` up to date."""
        first, last = self._span or (0.0, 0.0)
        unsettled = max(1 - (last - first) / _CHECKING_S, 0.0)
        self.note_rejections(recogniser)
        codes = np.array([self._whole.code, self._recent.code, self._latest])
        whole, recent, latest = recogniser.decide(codes, self.rejections)
        threshold = recogniser.threshold
        if recogniser.model.features != self._features:  # their scores do not compare
            self._features, self._clearest, self._earned = recogniser.model.features, None, None
        # A name that was earned at a looser setting must be earned again.
        if threshold > self._threshold:
            self._earned = None
        held = self._earned and self.decision.name
        doubt = _RECENT_MARGIN if self._follows_stranger and last - first < _DOUBT_S else 0.0
        margin = _EARLY_MARGIN * unsettled + doubt

        def judged(decision: Decision, margin: float) -> Decision:
            return decision.at(threshold + (-HOLD if decision.closest == held else margin))

        signature = recogniser.model.background.signature(self._latest)
        likeness = self.likeness_to_clearest(signature)
        same_face = likeness is None or likeness > recogniser.model.likeness.turned_face

        # Once a name is earned, the latest view need only be more likely that person than not.
        agrees = (
            latest.at(min(threshold - HOLD, 0)).name
            if latest.closest == self._earned
            else latest.name
        )

        def upheld(decision: Decision) -> bool:
            return (
                decision.name is not None
                and decision.name == recent.at(threshold - HOLD).name
                and (decision.name == agrees or (same_face and not latest.name))
            )

        passes = judged(whole, margin), judged(recent, max(margin, _RECENT_MARGIN))
        weakest = min(whole, recent, latest, key=lambda each: each.score).at(threshold + margin)
        if weakest.name:  # all three pass, so if none is upheld, they name different people
            weakest = replace(weakest, reason=Reason.TWO_CLOSE)
        self.decision = next(filter(upheld, passes), weakest)
        self.checking = bool(unsettled and recogniser.names)
        is_firm = recent.name and latest.name and not self._last_was_poor
        self.shaky = bool(self.decision.name and not is_firm)
        self._threshold, self._earned = threshold, self.decision.name or self._earned
        best = self._clearest[1] if self._clearest else -math.inf
        if self.decision.name and latest.name and latest.score >= best:
            self._clearest = signature, latest.score
