"""Arrivals and departures, from labelled frames."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from typing import Literal

from live_recog.recognition.decision import Reason
from live_recog.results import DEFAULT_CAMERA, FrameResult, Label, Sighting

ABSENCE_S = 8.0
"""Someone who is out of view for this long has left. A glance away does not end a visit."""

Kind = Literal["arrival", "departure", "withdrawal"]

_STRANGER_AFTER_S = 2.0  # of being seen unknown; a member's first second often is
_LONGEST_FRAME_S = 0.5  # a longer gap between two sightings is not time in view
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

    def to_json(self) -> dict[str, object]:
        when = self.time.isoformat(timespec="milliseconds")
        return {
            "kind": self.kind,
            "name": self.name,
            "visit": self.visit,
            "time": when,
            "camera": self.camera,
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


class Presence:
    """Who is here. People are known by name, and strangers by track."""

    def __init__(self, numbers: Iterator[int] | None = None) -> None:
        """Cameras whose events go to one place share their visits' `numbers`."""
        self._stays: dict[str | int | None, _Stay] = {}
        self._ended: deque[tuple[str, _Stay]] = deque(maxlen=REMEMBERED_VISITS)
        self._numbers, self._camera = numbers or count(1), DEFAULT_CAMERA

    def update(self, result: FrameResult) -> list[Event]:
        self._camera = result.camera
        now, events = result.frame.time_s, self._withdraw(result.withdrawn)
        named = {face.name for face in result.faces}
        for face in result.faces:
            if face.label not in (Label.KNOWN, Label.UNKNOWN) or face.live is False:
                continue
            person_id = person.id if (person := result.people.get(face.name or "")) else None
            if face.name:
                events += self._end([face.track])  # it was no stranger after all
                earlier = self._stays.get(face.name)
                if earlier and earlier.person_id != person_id:  # forgotten, and enrolled again
                    events += self._end([face.name])
            elif member := self._member(face, named):
                stay = self._stays[member]
                stay.last_s, stay.seen_at = now, result.frame.captured_at
                continue
            who = face.name or face.track
            stay = self._stays.setdefault(who, _Stay(now, person_id=person_id))
            stay.in_view_s += min(now - stay.last_s, _LONGEST_FRAME_S)
            stay.last_s, stay.seen_at = now, result.frame.captured_at
            stay.tracks.add(face.track)
            settled = face.name or stay.in_view_s >= _STRANGER_AFTER_S
            if stay.number is None and settled and not face.awaits_life:
                stay.number = next(self._numbers)
                events.append(self._event("arrival", who, stay))
        return events + self._end([w for w, s in self._stays.items() if now - s.last_s > ABSENCE_S])

    def finish(self) -> list[Event]:
        """Everyone departs."""
        return self._end(list(self._stays))

    def _member(self, face: Sighting, named: set[str | None]) -> str | None:
        """Whose unknown moment this is: someone who is here, but is on no other face just now.

        Either its track has had their name, or it is a new track that may well be them.
        """
        if face.reason is not Reason.LOW_SCORE and not face.obstacle:
            return None
        for who, stay in self._stays.items():
            if isinstance(who, str) and who not in named:
                likely = face.closest == who and (face.score or 0) > 0
                if likely or face.track in stay.tracks:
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
        return Event(kind, name, stay.number or 0, when.astimezone(), self._camera)


def visit_events(results: Iterable[FrameResult]) -> Iterator[Event]:
    """The arrivals and departures in the frames that `Session.watch` gives."""
    presence = Presence()
    for result in results:
        yield from presence.update(result)
    yield from presence.finish()
