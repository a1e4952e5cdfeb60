"""Whose turn it is at the visitor's screen. All that the screen shows belongs to that turn."""

from collections import deque
from dataclasses import dataclass, field
from itertools import count

from cascades.arrays import Array
from enroll.quality import SIMILAR_SIZE
from live_recog.recognition.model import Model
from live_recog.results import FrameResult, Label, Sighting

_BLINK_S = 0.5  # a face that is lost for less, with nobody in its place, has not gone
_RETURN_S = 8.0  # the same face within this, as after looking at the keys, resumes its turn
_SIGNATURES = 30


@dataclass(eq=False)
class Visitor:
    number: int
    face: Sighting
    seen_at_s: float
    signatures: deque[Array] = field(default_factory=lambda: deque(maxlen=_SIGNATURES))
    taken_names: int = 0
    """How many times they have asked for a name that is in use."""


class Visitors:
    def __init__(self, model: Model) -> None:
        self._model, self._numbers = model, count(1)
        self._recent: list[Visitor] = []
        self._in_view: set[int | None] = set()
        self.current: Visitor | None = None

    def see(self, result: FrameResult) -> None:
        now, current = result.frame.time_s, self.current
        self._recent = [each for each in self._recent if now - each.seen_at_s < _RETURN_S]
        faces = [face for face in result.faces if face.label is not Label.NOT_FACE]
        self._in_view = {face.track for face in faces}
        nearest = faces[0] if faces else None
        if current:
            own = next((face for face in faces if face.track == current.face.track), None)
            width, rival = (own or current.face).box[2], nearest.box[2] if nearest else 0
            if own and width >= SIMILAR_SIZE * rival:
                self.current = self._visitor_with(own, now)
                return
            if not own and rival < SIMILAR_SIZE * width and now - current.seen_at_s < _BLINK_S:
                return
        self.current = self._visitor_with(nearest, now) if nearest else None

    def _visitor_with(self, face: Sighting, now: float) -> Visitor:
        """A quick turn or a hand can start a new track that is at first like nobody. So each
        observation is tried against earlier visitors, and a match gives the turn back to them.
        """
        by_track = next((each for each in self._recent if each.face.track == face.track), None)
        visitor = by_track or Visitor(next(self._numbers), face, now)
        if (
            face.observation
            and face.observation.is_face
            and not (by_track and by_track.face.observation is face.observation)
        ):
            signature = self._model.background.signature(face.observation.code)
            visitor.signatures.append(signature)
            earlier = next(
                (each for each in self._recent if self._was(each, visitor, signature)), None
            )
            if earlier:
                earlier.signatures += visitor.signatures
                self._recent = [each for each in self._recent if each is not visitor]
                visitor = earlier
        if visitor not in self._recent:
            self._recent.append(visitor)
        visitor.face, visitor.seen_at_s = face, now
        return visitor

    def _was(self, earlier: Visitor, visitor: Visitor, signature: Array) -> bool:
        return (
            earlier.number < visitor.number
            and earlier.face.track not in self._in_view
            and any(signature @ own > self._model.likeness.same_face for own in earlier.signatures)
        )
