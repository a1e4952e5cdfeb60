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
_PICTURE_S = 10.0  # a face that seems to be a picture is asked to move for this long
_SIGNATURES = 30


@dataclass(eq=False)
class Visitor:
    number: int
    face: Sighting
    seen_at_s: float
    signatures: deque[Array] = field(default_factory=lambda: deque(maxlen=_SIGNATURES))
    taken_names: int = 0
    """How many times they have asked for a name that is in use."""
    alive: bool = False
    """Whether they have shown a sign of life, on this track or an earlier one."""
    beside: frozenset[int | None] = frozenset()
    """The tracks that were in view when they last were."""


class Visitors:
    def __init__(self, model: Model) -> None:
        self._model, self._numbers = model, count(1)
        self._recent: list[Visitor] = []
        self._in_view: set[int | None] = set()
        self._pictures_since_s: dict[int | None, float] = {}
        self.current: Visitor | None = None

    def see(self, result: FrameResult) -> None:
        now, current = result.frame.time_s, self.current
        self._recent = [each for each in self._recent if now - each.seen_at_s < _RETURN_S]
        faces = self._eligible(result)
        if current:
            last = current.face
            own = next((face for face in faces if face.track == last.track), None)
            # A quick turn can start a new track in the same place.
            own = own or next((face for face in faces if _in_place_of(face, last)), None)
            rivals = [face for face in faces if (own or last).box[2] < SIMILAR_SIZE * face.box[2]]
            if own and not rivals:
                self.current = self._visitor_with(own, now)
                return
            newcomers = [
                face
                for face in faces
                if face.track not in current.beside and face.box[2] >= SIMILAR_SIZE * last.box[2]
            ]
            if not (rivals or newcomers) and now - current.seen_at_s < _BLINK_S:
                return
        self.current = self._visitor_with(faces[0], now) if faces else None

    def hold(self, visitor: Visitor, face: Sighting | None, now: float) -> None:
        """In place of `see`, while a capture says which face is the visitor's."""
        self.current, self._recent = visitor, [visitor]
        if face:
            visitor.face, visitor.seen_at_s = face, now

    def _eligible(self, result: FrameResult) -> list[Sighting]:
        """Largest first. A poster must not keep the screen, whatever its size."""
        now, faces = result.frame.time_s, [f for f in result.faces if f.label is not Label.NOT_FACE]
        self._in_view = {face.track for face in faces}
        vouched = {each.face.track for each in self._recent if each.alive}
        self._pictures_since_s = since = {
            face.track: self._pictures_since_s.get(face.track, now)
            for face in faces
            if face.live is False and face.track not in vouched
        }
        people = [face for face in faces if face.track not in since]
        return people or [face for face in faces if now - since[face.track] < _PICTURE_S]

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
        visitor.face, visitor.seen_at_s, visitor.beside = face, now, frozenset(self._in_view)
        visitor.alive |= not face.awaits_life
        return visitor

    def _was(self, earlier: Visitor, visitor: Visitor, signature: Array) -> bool:
        return (
            earlier.number < visitor.number
            and earlier.face.track not in self._in_view
            and any(signature @ own > self._model.likeness.same_face for own in earlier.signatures)
        )


def _in_place_of(face: Sighting, earlier: Sighting) -> bool:
    return bool(face.pose and earlier.pose and face.pose.overlaps(earlier.pose))
