"""One face over time. No pixels are seen here."""

from dataclasses import dataclass
from typing import Protocol

from cascades.arrays import Array
from cascades.pose import Pose
from live_recog.recognition.decision import Decision
from live_recog.recognition.model import Model
from live_recog.results import Label
from live_recog.tracking.evidence import Evidence

UNCHANGED = 0.9
"""Patches that are more alike than this show one face. No two people's have passed 0.86."""

_SAME_PICTURE = 0.97  # patches this alike are not even halfway through a dissolve
_OBSERVE_EVERY_S = (0.8, 0.25, 0.09)


@dataclass(frozen=True)
class Motion:
    """Where a face was followed to, and how alike its patch is, from -1 to 1, to earlier ones."""

    pose: Pose
    like_last_frame: float = 1.0
    like_last_observed: float = 1.0

    @property
    def is_smooth(self) -> bool:
        return self.like_last_frame > UNCHANGED


class Measurement(Protocol):
    """The part of an `Observation` that holds no pixels."""

    @property
    def pose(self) -> Pose: ...

    @property
    def code(self) -> Array: ...

    @property
    def quality(self) -> float: ...

    @property
    def is_face(self) -> bool: ...


class Track:
    def __init__(
        self, number: int, model: Model, first: Measurement, time_s: float, evidence: Evidence
    ) -> None:
        self.number, self._model, self.evidence = number, model, evidence
        self.decision = Decision()
        """What is shown: the evidence's decision, unless another face has a better claim."""
        self.outscored: dict[str, float] = {}
        """For each name that it lost to a face beside it, that face's score."""
        self.face_at_s = time_s
        self.add(first, time_s)

    def add(self, seen: Measurement, time_s: float) -> None:
        self.motion, self.observed_at_s = Motion(seen.pose), time_s
        self._signature = self._model.background.signature(seen.code)
        if seen.is_face:  # if not, a hand is passing over it
            self.face_at_s = time_s
            self.evidence.add(seen.code, seen.quality, time_s)

    @property
    def pose(self) -> Pose:
        return self.motion.pose

    @property
    def label(self) -> Label:
        return Label.of(self.decision, self.evidence.checking)

    def observation_is_due(self, time_s: float) -> bool:
        """At once if the face has jumped. Otherwise a name is checked more often if it is shaky or
        its face has changed, and most often if both.
        """
        if not self.motion.is_smooth:
            return True
        doubts = self.evidence.shaky + (self.motion.like_last_observed < _SAME_PICTURE)
        pace = {Label.CHECKING: 2, Label.UNKNOWN: 1}.get(self.label, doubts)
        return time_s - self.observed_at_s >= _OBSERVE_EVERY_S[pace]

    def likeness(self, code: Array) -> float:
        """To the last observation. Above `same_face`, it is this face."""
        signature = self._model.background.signature(code)
        if self.evidence.likeness_to_clearest(signature) < self._model.likeness.other_face:
            return 0.0
        return float(signature @ self._signature)
