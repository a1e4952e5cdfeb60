"""What the recogniser says about a face. Tracker, overlay and output all share these types."""

from dataclasses import dataclass, field
from enum import StrEnum

from cascades.arrays import Array
from cascades.face import Face, Portrait
from cascades.pose import Box
from live_recog.eigenfaces.calibration import confidence
from live_recog.recognition.decision import Decision, Reason
from live_recog.sources.frame import Frame


class Label(StrEnum):
    KNOWN = "known"
    UNKNOWN = "unknown"
    NOT_FACE = "not_face"
    CHECKING = "checking"

    @classmethod
    def of(cls, decision: Decision, checking: bool) -> "Label":
        return cls.KNOWN if decision.name else cls.CHECKING if checking else cls.UNKNOWN


@dataclass(frozen=True, eq=False)
class Look:
    """One face, measured once."""

    face: Face
    code: Array
    is_face: bool


@dataclass(frozen=True)
class Sighting:
    box: Box
    label: Label
    closest: str | None = None
    score: float | None = None
    """The log odds that `closest` is right. The decision uses this number."""
    track: int | None = None
    look: Look | None = field(default=None, repr=False, compare=False)
    """The latest look at this face."""
    snapshots: tuple[Portrait, ...] = field(default=(), repr=False, compare=False)
    """Its best pictures so far, held in memory in case the user corrects the label."""
    reason: Reason | None = None
    """Why it has its name, or has none. None if it is not a face."""

    @classmethod
    def of(
        cls,
        box: Box,
        decision: Decision,
        look: Look,
        snapshots: tuple[Portrait, ...],
        track: int | None = None,
        checking: bool = False,
    ) -> "Sighting":
        label = Label.of(decision, checking)
        score = None if decision.closest is None else decision.score
        return cls(box, label, decision.closest, score, track, look, snapshots, decision.reason)

    @property
    def name(self) -> str | None:
        return self.closest if self.label is Label.KNOWN else None

    @property
    def confidence(self) -> float | None:
        return None if self.score is None else confidence(self.score)

    def to_json(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "box": list(self.box),
            "label": self.label.value,
            "name": self.name,
            "closest": self.closest,
            "score": self.score,
            "confidence": None if self.confidence is None else round(self.confidence, 4),
        }
        return fields if self.track is None else fields | {"track": self.track}


@dataclass(frozen=True)
class FrameResult:
    frame: Frame
    faces: tuple[Sighting, ...]
    """Largest first."""
    withdrawn: frozenset[tuple[int, str]] = frozenset()
    """(track, name) for recent tracks whose name a correction has shown to be wrong."""

    @property
    def main_face(self) -> Sighting | None:
        """The person in view: the largest real face."""
        return next((face for face in self.faces if face.label is not Label.NOT_FACE), None)

    def to_json(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "frame": self.frame.index,
            "time": round(self.frame.time_s, 3),
            "faces": [face.to_json() for face in self.faces],
        }
        return fields if self.frame.notice is None else fields | {"notice": self.frame.notice}
