"""What the window's keys do. Nothing is drawn here."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal

from cascades.errors import LiveRecogError
from enroll.guided import Guidance, GuidedCapture
from enroll.names import MAX_NAME_LENGTH, tidy_name
from live_recog.api import Enrolment, Session
from live_recog.capturing import guide
from live_recog.results import FrameResult, Sighting
from live_recog.window.screen import BACKSPACE, ENTER, ESCAPE

KEYS = "Q quit    E enrol    P panel    T this is...    N not this person"
_MESSAGE_S = 5.0


def announce(enrolment: Enrolment) -> str:
    text = f"Added {enrolment.added} snapshot{'s' * (enrolment.added != 1)} to {enrolment.name}."
    if enrolment.resembles:
        text += f" This face is also enrolled as {enrolment.resembles}."
    return text


class Controls:
    """Close it after, so that a change being stored is finished."""

    def __init__(self, session: Session, panel: bool = False) -> None:
        self.session, self.panel = session, panel
        self.asking: Literal["enrol", "correct"] | None = None
        self.typed = ""
        self.guidance: Guidance | None = None
        self.quit = False
        self._capture: GuidedCapture | None = None
        self._face: Sighting | None = None  # the one in view when the key was pressed
        self._message, self._message_until = "", 0.0
        self._storer = ThreadPoolExecutor(1)  # storing refits the model, and video must go on

    @property
    def message(self) -> str:
        return self._message if time.monotonic() < self._message_until else ""

    @property
    def name(self) -> str:
        """What has been typed. OpenCV's Linux window reports every letter in lower case."""
        return self.typed.title() if self.typed.islower() else self.typed

    def see(self, result: FrameResult) -> None:
        if self._capture is None:
            return
        self.guidance = guide(self._capture, result)
        if self.guidance.state == "done":
            name, snapshots = self.name, self._capture.snapshots()
            self._store(lambda: announce(self.session.add_snapshots(name, snapshots)))
        elif self.guidance.state == "abandoned":
            self._say(self.guidance.prompt)
        if self.guidance.state != "capturing":
            self._capture = self.guidance = None

    def press(self, key: str, result: FrameResult) -> None:
        if self.asking:
            self._type(key)
        elif self._capture and key == ESCAPE:
            self._capture = self.guidance = None
            self._say("Cancelled. Nothing was stored.")
        elif key.lower() in ("q", ESCAPE):
            self.quit = True
        elif key.lower() == "p":
            self.panel = not self.panel
        elif not self._capture:
            self._command(key.lower(), result.main_face)

    def close(self) -> None:
        self._storer.shutdown()

    def _command(self, key: str, face: Sighting | None) -> None:
        if key == "e":
            self.asking, self.typed = "enrol", ""
        elif key in ("t", "n") and face is None:
            self._say("Nobody is in view.")
        elif key == "t":
            self.asking, self.typed, self._face = "correct", "", face
        elif key == "n" and face:

            def reject() -> str:
                self.session.not_this_person(face)
                return f"This face will not be called {face.name} again."

            self._store(reject)

    def _type(self, key: str) -> None:
        if key == ESCAPE:
            self.asking = None
        elif key == BACKSPACE:
            self.typed = self.typed[:-1]
        elif key != ENTER:
            self.typed = (self.typed + key * key.isprintable())[:MAX_NAME_LENGTH]
        elif self.typed.strip():
            name, face = tidy_name(self.name), self._face
            if self.asking == "correct" and face:
                self._store(lambda: announce(self.session.this_is(face, name)))
            else:
                self._capture = GuidedCapture()
            self.asking = None

    def _store(self, change: Callable[[], str]) -> None:
        def report(done: "Future[str]") -> None:
            try:
                self._say(done.result())
            except LiveRecogError as error:
                self._say(str(error))

        self._storer.submit(change).add_done_callback(report)

    def _say(self, message: str) -> None:
        self._message, self._message_until = message, time.monotonic() + _MESSAGE_S
