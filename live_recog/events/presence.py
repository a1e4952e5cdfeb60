"""Arrivals and departures, from labelled frames."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from typing import Literal

from live_recog.recognition.decision import Reason
from live_recog.results import FrameResult, Label, Sighting
from live_recog.video.frame import Frame
from live_recog.video.settings import DEFAULT_CAMERA

ABSENCE_S = 8.0
"""Someone who is out of view for this long has left. A glance away does not end a visit."""

Kind = Literal["arrival", "departure", "withdrawal"]

_STRANGER_AFTER_S = 2.0  # of being seen unknown; a member's first second often is
_PASSING_S = 0.1  # of being seen unknown, for one who then leaves
_PASSED_S = 2.0  # out of view, before such a passer-by is announced
_LONGEST_FRAME_S = 1.0
REMEMBERED_VISITS = 64  # that have ended, since a correction may come after its face has left


@dataclass(frozen=True)
class Event:
    kind: Kind
    name: str | None
    """None for a stranger."""
    visit: int
    """The same on a visit's arrival and its departure."""
    time: datetime
    camera: str = DEFAULT_CAMERA
    confidence: float | None = None
    """The highest so far that the name is right. None for a stranger."""

    def to_json(self) -> dict[str, object]:
        when = self.time.isoformat(timespec="milliseconds")
        return {
            "kind": self.kind,
            "name": self.name,
            "visit": self.visit,
            "time": when,
            "camera": self.camera,
            "confidence": self.confidence and round(self.confidence, 4),
        }


@dataclass(eq=False)
class _Stay:
    last_s: float
    seen_at: float = 0.0
    in_view_s: float = 0.0
    number: int | None = None
    person_id: int | None = None
    tracks: set[int | None] = field(default_factory=set)
    """Those that have had this name."""
    lineages: set[int | None] = field(default_factory=set)
    alive: bool = False
    confidence: float | None = None
    likely: set[str | None] = field(default_factory=set)
    """For a stranger: the people whom it has been more likely than not to be."""

    def note(self, face: Sighting, frame: Frame, named: set[str | None]) -> None:
        self.last_s, self.seen_at = frame.time_s, frame.captured_at
        self.tracks.add(face.track)
        self.lineages.add(face.lineage or face.track)
        self.alive |= not face.awaits_life
        if face.name:
            self.confidence = max(self.confidence or 0, face.confidence or 0)
        elif (face.score or 0) > 0 and face.closest not in named:
            self.likely.add(face.closest)


class Presence:
    """Who is here. People are known by name, and strangers by the lineage of their track."""

    def __init__(self, numbers: Iterator[int] | None = None) -> None:
        """Cameras whose events go to one place share their visits' `numbers`."""
        self._stays: dict[str | int | None, _Stay] = {}
        self._ended: deque[tuple[str, _Stay]] = deque(maxlen=REMEMBERED_VISITS)
        self._numbers, self._camera = numbers or count(1), DEFAULT_CAMERA
        self._before_s = 0.0  # the last frame's time

    def update(self, result: FrameResult) -> list[Event]:
        self._camera = result.camera
        now, events = result.frame.time_s, self._withdraw(result.withdrawn)
        named = {face.name for face in result.faces}
        for face in result.faces:
            if face.label not in (Label.KNOWN, Label.UNKNOWN) or face.live is False:
                continue
            person_id = person.id if (person := result.people.get(face.name or "")) else None
            if face.name:
                events += self._end([face.lineage or face.track])  # it was no stranger after all
                earlier = self._stays.get(face.name)
                if earlier and earlier.person_id != person_id:  # forgotten, and enrolled again
                    events += self._end([face.name])
            elif member := self._member(face, named):
                stay = self._stays[member]
                stay.last_s, stay.seen_at = now, result.frame.captured_at
                continue
            who = face.name or face.lineage or face.track
            stay = self._stays.setdefault(who, _Stay(now, person_id=person_id))
            if stay.last_s == self._before_s:
                stay.in_view_s += min(now - stay.last_s, _LONGEST_FRAME_S)
            stay.note(face, result.frame, named)
            if face.name or stay.in_view_s >= _STRANGER_AFTER_S:
                events += self._arrive(who, stay)
        self._before_s = now
        events += self._passers_by(now)
        return events + self._end([w for w, s in self._stays.items() if now - s.last_s > ABSENCE_S])

    def finish(self) -> list[Event]:
        """Everyone departs."""
        return self._passers_by(math.inf) + self._end(list(self._stays))

    def _arrive(self, who: str | int | None, stay: _Stay) -> list[Event]:
        if stay.number or not stay.alive:
            return []
        stay.number = next(self._numbers)
        return [self._event("arrival", who, stay)]

    def _passers_by(self, now: float) -> list[Event]:
        """Strangers who left too soon to have arrived, unless they may be someone who is here.

        One who may be a member is given the longest to be seen again.
        """
        return [
            event
            for who, stay in self._stays.items()
            if not isinstance(who, str) and stay.likely.isdisjoint(self._stays)
            if stay.in_view_s >= _PASSING_S
            and now - stay.last_s > (ABSENCE_S if stay.likely else _PASSED_S)
            for event in self._arrive(who, stay)
        ]

    def _member(self, face: Sighting, named: set[str | None]) -> str | None:
        """Whose unknown moment this is: someone who is here, but is on no other face just now.

        Either its head has had their name, or it is a new track that may well be them.
        """
        if face.reason in (Reason.RULED_OUT, Reason.NAME_IN_USE, Reason.NOBODY_ENROLLED):
            return None
        for who, stay in self._stays.items():
            if isinstance(who, str) and who not in named:
                likely = face.closest == who and (face.score or 0) > 0
                if likely or (face.lineage or face.track) in stay.lineages:
                    return who
        return None

    def _withdraw(self, wrong: frozenset[tuple[int, str]]) -> list[Event]:
        """A visit is withdrawn once every track that made it is known to be someone else's."""
        events = []
        for track, name in wrong:
            current = [self._stays[name]] if name in self._stays else []
            for stay in current + [stay for who, stay in self._ended if who == name]:
                if track in stay.tracks:
                    stay.tracks.remove(track)
                    stay.lineages.discard(track)
                    if stay.number and not stay.tracks:
                        events += self._end([name] if stay in current else [])
                        events.append(self._event("withdrawal", name, stay))
        return events

    def _end(self, gone: list[str | int | None]) -> list[Event]:
        ended = [(who, self._stays.pop(who)) for who in gone if who in self._stays]
        self._ended.extend((who, stay) for who, stay in ended if isinstance(who, str))
        return [self._event("departure", who, stay) for who, stay in ended if stay.number]

    def _event(self, kind: Kind, who: str | int | None, stay: _Stay) -> Event:
        name, when = who if isinstance(who, str) else None, datetime.fromtimestamp(stay.seen_at)
        return Event(kind, name, stay.number or 0, when.astimezone(), self._camera, stay.confidence)


def visit_events(results: Iterable[FrameResult]) -> Iterator[Event]:
    """The arrivals and departures in the frames that `Session.watch` gives."""
    presence = Presence()
    for result in results:
        yield from presence.update(result)
    yield from presence.finish()
