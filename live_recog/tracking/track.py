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

_DRIFTED = 0.8  # a patch that has slowly become this unlike the last observed one
_SAME_PICTURE = 0.97  # patches this alike are not even halfway through a dissolve
_HINDERED = 0.7  # the aligner understates a far turn
_OBSERVE_EVERY_S = (0.8, 0.25, 0.09)


@dataclass(frozen=True)
class Motion:
    """Where a face was followed to, and how alike its patch is, from -1 to 1, to earlier ones."""

    pose: Pose
    like_last_frame: float = 1.0
    like_last_observed: float = 1.0
    same_head: bool = True
    """Whether the head around it went on from the last frame with no jump."""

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
        self.clear_at_s = time_s
        """When its face was last seen well."""
        self.lineage = number
        """The number of the first track on this head."""
        self.live: bool | None = None
        """True from its first sign of life on. False if it has shown none for a while."""
        self.add(first, time_s)

    def add(self, seen: Measurement, time_s: float, counts: bool = True) -> None:
        """Unless it `counts`, it moves the track on but says nothing about who it is."""
        self.motion, self.observed_at_s = Motion(seen.pose), time_s
        if seen.is_face:
            self._signature, self.face_at_s = self._model.background.signature(seen.code), time_s
            if counts:
                self.evidence.add(seen.code, seen.quality, time_s)

    def is_turned_away(self, seen: Measurement) -> bool:
        """Whether this is a poor view, for this track, of a turned or partly hidden face."""
        hindrance = self._model.background.hindrance(seen.code)
        return bool(hindrance > _HINDERED) and self.evidence.is_poor(seen.quality)

    @property
    def pose(self) -> Pose:
        return self.motion.pose

    @property
    def label(self) -> Label:
        return Label.of(self.decision, self.evidence.checking)

    @property
    def is_strangers(self) -> bool:
        return self.label is Label.UNKNOWN and not self.evidence.ever_named

    def observation_is_due(self, time_s: float) -> bool:
        """At once if the face has jumped or drifted. Otherwise a name is checked more often if it
        is shaky or its face has changed, and most often if both.
        """
        if not self.motion.is_smooth or self.motion.like_last_observed < _DRIFTED:
            return True
        doubts = self.evidence.shaky + (self.motion.like_last_observed < _SAME_PICTURE)
        pace = {Label.CHECKING: 2, Label.UNKNOWN: 1}.get(self.label, doubts)
        return time_s - self.observed_at_s >= _OBSERVE_EVERY_S[pace]

    def likeness(self, seen: Measurement) -> float:
        """To the last observation, or to the clearest. Above `same_face`, it is this face."""
        signature = self._model.background.signature(seen.code)
        to_last = float(signature @ self._signature)
        to_clearest = self.evidence.likeness_to_clearest(signature)
        if to_clearest is None or self.is_turned_away(seen):
            return to_last
        return max(to_last, to_clearest) if to_clearest > self._model.likeness.other_face else 0.0
