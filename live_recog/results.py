"""What passes between the stages, and its one JSON shape."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NotRequired, TypedDict

import numpy as np

from cascades.arrays import Array
from cascades.face import Face, Portrait
from cascades.pose import Box, Pose
from enroll.people import Person
from enroll.quality import assess
from live_recog.eigenfaces.basis import Basis
from live_recog.eigenfaces.calibration import confidence
from live_recog.eigenfaces.features import pixels
from live_recog.recognition.decision import Decision, Reason
from live_recog.video.frame import Frame
from live_recog.video.settings import DEFAULT_CAMERA


class Label(StrEnum):
    KNOWN = "known"
    UNKNOWN = "unknown"
    NOT_FACE = "not_face"
    CHECKING = "checking"

    @classmethod
    def of(cls, decision: Decision, checking: bool) -> Label:
        return cls.KNOWN if decision.name else cls.CHECKING if checking else cls.UNKNOWN


@dataclass(frozen=True, eq=False)
class Observation:
    """One face, measured once."""

    face: Face
    code: Array
    is_face: bool
    eigenfaces: Basis
    """Of faces in general."""

    @property
    def pose(self) -> Pose:
        return self.face.pose

    @cached_property
    def quality(self) -> float:
        return assess(self.face).score


class FaceJson(TypedDict):
    box: list[int]
    label: Label
    name: str | None
    closest: str | None
    score: float | None
    confidence: float | None
    reason: Reason | None
    track: NotRequired[int]
    live: NotRequired[bool | None]


class PhotoJson(TypedDict):
    source: str
    faces: list[FaceJson]


@dataclass(frozen=True)
class Sighting:
    box: Box
    label: Label
    closest: str | None = None
    score: float | None = None
    """The log odds that `closest` is right. The decision uses this number."""
    track: int | None = None
    observation: Observation | None = field(default=None, repr=False, compare=False)
    """The latest measurement of this face."""
    snapshots: tuple[Portrait, ...] = field(default=(), repr=False, compare=False)
    """Its best pictures so far, held in memory in case the user corrects the label."""
    reason: Reason | None = None
    """Why it has its name, or has none. None if it is not a face."""
    pose: Pose | None = field(default=None, repr=False, compare=False)
    live: bool | None = None
    """In video: True after a sign of life, False for what seems to be a picture, else None."""
    awaits_life: bool = False
    """Whether it does not count as a visitor yet, since pictures are not allowed."""
    lineage: int | None = field(default=None, repr=False, compare=False)
    """The first of the tracks that this head has been on, since a turn can split a track."""
    needed: float | None = field(default=None, repr=False, compare=False)
    """The score that a name needs. In video it is higher for a new face, and lower to keep one."""

    @classmethod
    def of(
        cls,
        seen: Observation,
        decision: Decision | None = None,
        checking: bool = False,
        **of_track: Any,
    ) -> Sighting:
        """With no `decision`, it is not a face. `of_track` are the fields that a track knows."""
        fields: dict[str, Any] = {"box": seen.face.box, "observation": seen, "pose": seen.pose}
        if decision is None:
            return cls(label=Label.NOT_FACE, **fields | of_track)
        fields |= {"snapshots": (seen.face.portrait,), "reason": decision.reason}
        if decision.closest is not None:
            fields |= {"closest": decision.closest, "score": decision.score}
            fields["needed"] = decision.needed
        return cls(label=Label.of(decision, checking), **fields | of_track)

    @property
    def name(self) -> str | None:
        return self.closest if self.label is Label.KNOWN else None

    @property
    def obstacle(self) -> Reason | None:
        """Why it is unknown, if that is something that the person can change."""
        hindered = self.label is Label.UNKNOWN and self.reason in (Reason.TURNED, Reason.COVERED)
        return self.reason if hindered else None

    @property
    def confidence(self) -> float | None:
        return None if self.score is None else confidence(self.score)

    @property
    def crop(self) -> Array:
        """The normalised face: (64, 64) uint8, upright and grey."""
        assert self.observation
        return self.observation.face.portrait.crop()

    @property
    def landmarks(self) -> Array:
        """(5, 2) x and y in the picture: the eyes, the nose tip and the corners of the mouth."""
        assert self.observation
        assert self.pose
        points = self.pose.centre + self.pose.axis * self.observation.face.portrait.shape
        return np.column_stack([points.real, points.imag])

    @property
    def coefficients(self) -> Array:
        """(150,) the crop's weight on each eigenface of faces in general."""
        assert self.observation
        return self.observation.eigenfaces.project(pixels(self.crop))

    def to_json(self) -> FaceJson:
        fields: FaceJson = {
            "box": list(self.box),
            "label": self.label,
            "name": self.name,
            "closest": self.closest,
            "score": self.score,
            "confidence": None if self.confidence is None else round(self.confidence, 4),
            "reason": self.reason,
        }
        return fields if self.track is None else fields | {"track": self.track, "live": self.live}


@dataclass(frozen=True)
class FrameResult:
    frame: Frame
    faces: tuple[Sighting, ...]
    """Largest first."""
    withdrawn: frozenset[tuple[int, str]] = frozenset()
    """(track, name) for recent tracks whose name a correction has shown to be wrong."""
    camera: str = DEFAULT_CAMERA
    people: Mapping[str, Person] = field(default_factory=dict, repr=False, compare=False)
    """Who was enrolled when it was labelled, by name."""

    @property
    def main_face(self) -> Sighting | None:
        """The person in view: the largest real face."""
        return next((face for face in self.faces if face.label is not Label.NOT_FACE), None)

    def to_json(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "frame": self.frame.index,
            "time": round(self.frame.time_s, 3),
            "camera": self.camera,
            "faces": [face.to_json() for face in self.faces],
        }
        return fields if self.frame.notice is None else fields | {"notice": self.frame.notice}
