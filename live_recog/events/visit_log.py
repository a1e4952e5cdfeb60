"""Arrivals and departures, written to the gallery's record of visits."""

import logging
import queue
import threading
import time
from collections import deque
from dataclasses import dataclass

from cascades.errors import LiveRecogError
from enroll.gallery import Gallery
from enroll.visits import (
    HEARTBEAT_S,
    record_arrival,
    record_departure,
    record_presence,
    remove_visit,
)
from live_recog.events.presence import REMEMBERED_VISITS, Event
from live_recog.pipeline import Listener

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _OpenVisit:
    person_id: int
    camera: str
    visit_id: int


class VisitLog(Listener):
    """Stores enrolled people's visits, off the loop's thread. Close it after."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._open: dict[int, _OpenVisit] = {}
        self._closed: deque[tuple[int, int]] = deque(maxlen=REMEMBERED_VISITS)
        self._events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def on_event(self, event: Event) -> None:
        self._events.put(event)

    def close(self) -> None:
        self._events.put(None)
        self._writer.join()

    def _write(self) -> None:
        beat_at = time.monotonic() + HEARTBEAT_S
        while True:
            try:
                try:
                    event = self._events.get(timeout=max(beat_at - time.monotonic(), 0))
                except queue.Empty:
                    beat_at = time.monotonic() + HEARTBEAT_S
                    if self._open:
                        record_presence(self._gallery, [v.visit_id for v in self._open.values()])
                    continue
                if event is None:
                    return
                self._store(event)
            except LiveRecogError as error:
                _log.warning("A visit was not recorded. %s", error)

    def _store(self, event: Event) -> None:
        if event.kind == "departure":
            if opened := self._open.pop(event.visit, None):
                record_departure(self._gallery, opened.visit_id, event.time.timestamp())
                self._closed.append((event.visit, opened.visit_id))
        elif event.kind == "withdrawal":
            if visit_id := dict(self._closed).get(event.visit):
                remove_visit(self._gallery, visit_id)
        elif event.name and (person := self._gallery.find(event.name)):
            # Someone who is renamed while in view arrives again, but it is the same visit.
            earlier = [
                n
                for n, opened in self._open.items()
                if (opened.person_id, opened.camera) == (person.id, event.camera)
            ]
            if earlier:
                self._open[event.visit] = self._open.pop(earlier[0])
            elif visit_id := record_arrival(
                self._gallery, event.name, event.time.timestamp(), event.camera
            ):
                self._open[event.visit] = _OpenVisit(person.id, event.camera, visit_id)
