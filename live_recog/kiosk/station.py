"""One of the kiosk's cameras: its latest frame, and whose turn it is in front of it."""

import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import cv2

from cascades.detection import shrink
from live_recog.events.presence import Event
from live_recog.kiosk.broadcast import Broadcast
from live_recog.kiosk.self_enrolment import SelfEnrolment
from live_recog.kiosk.visitors import Visitor, Visitors
from live_recog.pipeline import Listener
from live_recog.recognition.model import Model
from live_recog.results import FrameResult, Sighting
from live_recog.video.frame import Frame

_STALE_S = 3.0
_MAX_WIDTH_PX = 1280


@dataclass(frozen=True, eq=False)
class Shown:
    """A frame, with whose turn it was at the screen."""

    result: FrameResult
    visitor: Visitor | None = None
    last_face: Sighting | None = None
    """The visitor's, as it was last seen."""
    visit_numbers: Mapping[str, int] = field(default_factory=dict)

    @property
    def face(self) -> Sighting | None:
        """The visitor's, unless it is lost for a moment."""
        return self.last_face if self.last_face in self.result.faces else None

    @cached_property
    def jpeg(self) -> bytes:
        """Made once, however many are watching."""
        picture = self.result.frame.bgr
        small = shrink(picture, min(_MAX_WIDTH_PX / picture.shape[1], 1.0))
        return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 82])[1].tobytes()


class Station(Listener):
    def __init__(self, name: str, model: Model, enrolment: SelfEnrolment) -> None:
        self.name, self.enrolment, self.visitors = name, enrolment, Visitors(model)
        self.shown = Shown(FrameResult(Frame.blank(-1, 0, "The camera is starting."), ()))
        self.frames = Broadcast[Shown](1)
        self._visit_numbers: dict[str, int] = {}
        self._times: deque[float] = deque(maxlen=30)

    def on_frame(self, result: FrameResult) -> None:
        self._times.append(time.monotonic())
        if capturing := self.enrolment.see(result):
            self.visitors.hold(*capturing, result.frame.time_s)
        else:
            self.visitors.see(result)
        visitor = self.visitors.current
        face = visitor.face if visitor else None
        self.shown = Shown(result, visitor, face, dict(self._visit_numbers))
        self.frames.send(self.shown)

    def on_event(self, event: Event) -> None:
        if event.name and event.kind == "arrival":
            self._visit_numbers[event.name] = event.visit
        elif event.name and event.kind == "departure":
            self._visit_numbers.pop(event.name, None)

    def fault(self) -> str | None:
        if self._times and time.monotonic() - self._times[-1] > _STALE_S:
            return "The camera is not answering."
        return self.shown.result.frame.notice

    def frame_rate(self) -> float:
        times = list(self._times)
        if self.fault() or len(times) < 2:
            return 0.0
        return (len(times) - 1) / max(times[-1] - times[0], 1e-3)
