"""One camera: its frames go to a tracker, and the results to listeners. Every command runs this."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Self

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from cascades.threads import one_blas_thread
from live_recog.events.presence import Event, Presence
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.recogniser import Recogniser
from live_recog.results import FrameResult
from live_recog.tracking.tracker import Tracker
from live_recog.video.flicker import Flicker
from live_recog.video.frame import Frame, Source
from live_recog.video.settings import Scene

_FLICKER_S = 0.09  # in a slower series, a dark frame may be another photo, of someone else


class Listener:
    """Hears what a pipeline finds. Override any method. Each holds up the next frame."""

    finished = False
    """Set it to end the run, as the window does when it is closed."""

    def on_frame(self, result: FrameResult) -> None:
        """Called for every frame, after that frame's events."""

    def on_event(self, event: Event) -> None:
        """Called for each arrival, departure and withdrawal."""

    def on_end(self, camera: str) -> None:
        """Called when one of several cameras has ended or failed."""


class Pipeline:
    """Use it from one thread at a time. Closing it makes everyone who is still here depart."""

    def __init__(
        self,
        analyser: FaceAnalyser,
        recogniser: Callable[[], Recogniser],
        camera: str,
        listeners: Sequence[Listener] = (),
        allow_pictures: bool = False,
        visit_numbers: Iterator[int] | None = None,
        scene: Scene | None = None,
    ) -> None:
        """`recogniser` is asked on every frame, so that a refitted one takes over at once."""
        self.camera, self._recogniser, self._listeners = camera, recogniser, listeners
        self._flicker = Flicker()
        self._last: FrameResult | None = None
        self._tracker = Tracker(analyser, camera, allow_pictures, scene or Scene())
        self._presence = Presence(visit_numbers)
        self._indices, self._began = count(), time.monotonic()
        # The last time that the caller gave, and the Unix time at which theirs was 0.
        self._given_s, self._zero_at = math.inf, 0.0

    def update(self, frame_bgr: Array, time_s: float | None = None) -> FrameResult:
        """Label one frame. `time_s` is its time in seconds from any start, by default now."""
        if time_s is None:
            return self.feed(Frame.of(next(self._indices), self._now_s(), frame_bgr))
        if not math.isfinite(time_s):
            raise LiveRecogError(
                f"A frame's time cannot be {time_s}. Pass seconds, or leave it out."
            )
        if time_s < self._given_s:
            self._zero_at = time.time() - time_s
        self._given_s = time_s = float(time_s)
        at = self._zero_at + time_s
        return self.feed(Frame.of(next(self._indices), time_s, frame_bgr, captured_at=at))

    def update_blind(self, notice: str) -> FrameResult:
        """While a camera gives no picture, call this now and then, so that its visitors depart."""
        return self.feed(Frame.blank(next(self._indices), self._now_s(), notice))

    def play(self, source: Source) -> Generator[FrameResult]:
        """Label a source's frames, until it ends or a listener has finished. Then it closes.

        A live source gives its newest frame, so a slow machine shows fewer, each with its labels.
        """
        with self:
            for frame in source:
                yield self.feed(frame)
                if self.finished:
                    return

    def feed(self, frame: Frame) -> FrameResult:
        result = self._label(frame)
        self._tell(self._presence.update(result))
        for listener in self._listeners:
            listener.on_frame(result)
        return result

    def end(self) -> None:
        """Its source has ended, while others go on."""
        self.close()
        for listener in self._listeners:
            listener.on_end(self.camera)

    @property
    def finished(self) -> bool:
        return any(listener.finished for listener in self._listeners)

    def close(self) -> None:
        self._tell(self._presence.finish())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _now_s(self) -> float:
        return time.monotonic() - self._began

    def _label(self, frame: Frame) -> FrameResult:
        last, is_unlit = self._last, self._flicker.is_unlit(frame.grey) and not frame.notice
        if is_unlit and last and 0 < frame.time_s - last.frame.time_s < _FLICKER_S:
            return replace(last, frame=frame)
        with one_blas_thread():
            self._last = self._tracker.update(frame, self._recogniser())
        return self._last

    def _tell(self, events: Iterable[Event]) -> None:
        for event in events:
            for listener in self._listeners:
                listener.on_event(event)
