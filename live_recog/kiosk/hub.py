"""Between the capture loop and the server. The loop only leaves things here, and never waits."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from live_recog.events.presence import Event
from live_recog.kiosk.self_enrolment import SelfEnrolment
from live_recog.kiosk.visitors import Visitor, Visitors
from live_recog.pipeline import Listener
from live_recog.results import FrameResult, Sighting
from live_recog.session import Session

Item = TypeVar("Item")

_EVENT_BACKLOG = 1000
_STALE_S = 3.0


class Broadcast(Generic[Item]):
    """Each listener has its own queue. One that falls behind loses its oldest items."""

    def __init__(self, backlog: int) -> None:
        self._backlog = backlog
        self._listeners: dict[asyncio.Queue[Item], asyncio.AbstractEventLoop] = {}

    def __len__(self) -> int:
        return len(self._listeners)

    def send(self, item: Item) -> None:
        """From any thread."""
        for queue, loop in list(self._listeners.items()):
            with suppress(RuntimeError):  # the server has just stopped
                loop.call_soon_threadsafe(self._put, queue, item)

    @contextmanager
    def listen(self) -> Iterator["asyncio.Queue[Item]"]:
        queue: asyncio.Queue[Item] = asyncio.Queue(self._backlog)
        self._listeners[queue] = asyncio.get_running_loop()
        try:
            yield queue
        finally:
            del self._listeners[queue]

    @staticmethod
    def _put(queue: "asyncio.Queue[Item]", item: Item) -> None:
        if queue.full():
            queue.get_nowait()
        queue.put_nowait(item)


@dataclass(frozen=True, eq=False)
class Shown:
    """A frame, with whose turn it was at the screen."""

    result: FrameResult
    visitor: Visitor | None
    face: Sighting | None
    """The visitor's, unless it is lost for a moment."""


class Hub(Listener):
    def __init__(self, session: Session, records_visits: bool = False) -> None:
        self.session, self.records_visits = session, records_visits
        self.enrolment = SelfEnrolment(session)
        self.frames = Broadcast[Shown | None](1)
        self.visitors = Visitors(session.analyser.model)
        self.events = Broadcast[Event | None](_EVENT_BACKLOG)
        self.latest: FrameResult | None = None
        self.visit_numbers: dict[str, int] = {}
        self._times: deque[float] = deque(maxlen=60)

    def on_frame(self, result: FrameResult) -> None:
        self.latest = result
        self._times.append(time.monotonic())
        self.visitors.see(result)
        visitor = self.visitors.current
        face = visitor.face if visitor and visitor.face in result.faces else None
        self.enrolment.see(result, face, visitor)
        self.frames.send(Shown(result, visitor, face))

    def on_event(self, event: Event) -> None:
        if event.name and event.kind == "arrival":
            self.visit_numbers[event.name] = event.visit
        elif event.name and event.kind == "departure":
            self.visit_numbers.pop(event.name, None)
        self.events.send(event)

    def stop(self) -> None:
        """None tells each listener to hang up."""
        self.frames.send(None)
        self.events.send(None)

    def camera_fault(self) -> str | None:
        if self.latest is None:
            return "The camera is starting."
        if time.monotonic() - self._times[-1] > _STALE_S:
            return "The camera is not answering."
        return self.latest.frame.notice

    def frame_rate(self) -> float:
        times = list(self._times)
        if self.camera_fault() or len(times) < 2:
            return 0.0
        return (len(times) - 1) / max(times[-1] - times[0], 1e-3)
