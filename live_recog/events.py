"""Arrivals and departures, from labelled frames."""

import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from cascades.errors import LiveRecogError
from enroll.gallery import Gallery
from enroll.visits import record_arrival, record_departure
from live_recog.results import FrameResult, Label

ABSENCE_S = 8.0
"""Someone who is out of view for this long has left. A glance away does not end a visit."""

_STRANGER_AFTER_S = 2.0  # a member's first second is often unknown
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Event:
    kind: Literal["arrival", "departure"]
    name: str | None
    """None for a stranger."""
    visit: int
    """The same on a visit's arrival and its departure."""
    time: datetime

    def to_json(self) -> dict[str, object]:
        when = self.time.isoformat(timespec="milliseconds")
        return {"kind": self.kind, "name": self.name, "visit": self.visit, "time": when}


@dataclass
class _Stay:
    first_s: float
    last_s: float
    seen_at: float
    number: int | None = None


class Presence:
    """Who is here. People are known by name, and strangers by track."""

    def __init__(self) -> None:
        self._stays: dict[str | int | None, _Stay] = {}
        self._visits = 0

    def update(self, result: FrameResult) -> list[Event]:
        now, events = result.frame.time_s, []
        for face in result.faces:
            if face.label in (Label.KNOWN, Label.UNKNOWN):
                who = face.name or face.track
                stay = self._stays.setdefault(who, _Stay(now, now, 0.0))
                stay.last_s, stay.seen_at = now, result.frame.captured_at
                if stay.number is None and (face.name or now - stay.first_s >= _STRANGER_AFTER_S):
                    stay.number = self._visits = self._visits + 1
                    events.append(_event("arrival", who, stay))
        return events + self._end([w for w, s in self._stays.items() if now - s.last_s > ABSENCE_S])

    def finish(self) -> list[Event]:
        """Everyone departs."""
        return self._end(list(self._stays))

    def _end(self, gone: list[str | int | None]) -> list[Event]:
        ended = [(who, self._stays.pop(who)) for who in gone]
        return [_event("departure", who, stay) for who, stay in ended if stay.number]


def _event(kind: Literal["arrival", "departure"], who: str | int | None, stay: _Stay) -> Event:
    name = who if isinstance(who, str) else None
    return Event(kind, name, stay.number or 0, datetime.fromtimestamp(stay.seen_at).astimezone())


def visit_events(results: Iterable[FrameResult]) -> Iterator[Event]:
    """The arrivals and departures in the frames that `Session.watch` gives."""
    presence = Presence()
    for result in results:
        yield from presence.update(result)
    yield from presence.finish()


@dataclass(frozen=True)
class _OpenVisit:
    person_id: int
    visit_id: int


class VisitRecorder:
    """Stores enrolled people's visits, off the loop's thread. Close it after."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._open: dict[int, _OpenVisit] = {}
        self._writer = ThreadPoolExecutor(1)

    def publish(self, event: Event) -> None:
        self._writer.submit(self._store, event)

    def close(self) -> None:
        self._writer.shutdown()

    def _store(self, event: Event) -> None:
        try:
            if event.kind == "departure":
                if opened := self._open.pop(event.visit, None):
                    record_departure(self._gallery, opened.visit_id, event.time.timestamp())
            elif event.name and (person := self._gallery.find(event.name)):
                # Someone who is renamed while in view arrives again, but it is the same visit.
                earlier = [n for n, opened in self._open.items() if opened.person_id == person.id]
                if earlier:
                    self._open[event.visit] = self._open.pop(earlier[0])
                elif visit_id := record_arrival(self._gallery, event.name, event.time.timestamp()):
                    self._open[event.visit] = _OpenVisit(person.id, visit_id)
        except LiveRecogError as error:
            _log.warning("A visit was not recorded. %s", error)
