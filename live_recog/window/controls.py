"""What the window's keys and clicks do. Nothing is drawn here."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Literal

from cascades.errors import LiveRecogError
from enroll.guided import Guidance, GuidedCapture
from enroll.names import MAX_NAME_LENGTH, tidy_name
from live_recog.recognition.enrolment import Enrolment, Misfiled
from live_recog.recognition.guided_capture import capture_of, guide
from live_recog.results import FrameResult, Label, Sighting
from live_recog.session import Session
from live_recog.window.panel import Panel
from live_recog.window.screen import BACKSPACE, ENTER, ESCAPE

KEYS = "Q quit    E enrol    P panel    T this is...    N not this person    Click a face"
_MESSAGE_S = 5.0
_AS_NEAR = 0.85  # of the largest face's width


@dataclass(frozen=True)
class Question:
    text: str
    on_yes: Callable[[], str]
    """Makes the change, and says what it did."""


def _snapshots(number: int) -> str:
    return f"{number} snapshot{'s' * (number != 1)}"


class Controls:
    """Close it after, so that a change being stored is finished."""

    def __init__(self, session: Session, panel: bool = False) -> None:
        self.session, self.panel = session, Panel(session, self._store, panel)
        self.asking: Literal["enrol", "correct"] | None = None
        self.typed = ""
        self.guidance: Guidance | None = None
        self.quit = False
        self.face: Sighting | None = None
        """The one that the keys act on. While a name is typed it stays, even out of view."""
        self.questions: deque[Question] = deque()
        self._clicked: int | None = None
        self._capture: GuidedCapture | None = None
        self._message, self._message_until = "", 0.0
        self._storer = ThreadPoolExecutor(1)  # storing refits the model, and video must go on

    @property
    def message(self) -> str:
        return self._message if time.monotonic() < self._message_until else ""

    @property
    def name(self) -> str:
        """What has been typed. OpenCV's Linux window reports every letter in lower case."""
        return self.typed.title() if self.typed.islower() else self.typed

    def see(self, result: FrameResult) -> FrameResult:
        """Returns what to show, which is an earlier frame while paused."""
        result = self.panel.on_show(result)
        by_track = {face.track: face for face in result.faces if face.label is not Label.NOT_FACE}
        if self.asking:
            self.face = by_track.get(self.face.track, self.face) if self.face else result.main_face
        else:
            # Among faces of about one size it stays put, so that it cannot jump as a key goes down.
            kept, largest = by_track.get(self.face.track if self.face else None), result.main_face
            is_near = kept and largest and kept.box[2] > _AS_NEAR * largest.box[2]
            self.face = by_track.get(self._clicked) or (kept if is_near else largest)
        self.panel.see(self.face, result)
        if self._capture:
            self._guide(self._capture, result)
        return result

    def _guide(self, capture: GuidedCapture, result: FrameResult) -> None:
        self.guidance = guide(capture, result, self.session.analyser, self.name)
        if self.guidance.state == "done":
            self._add(partial(self.session.add_snapshots, self.name, capture.snapshots()))
        elif self.guidance.state == "abandoned":
            self._say(self.guidance.prompt)
        if self.guidance.state != "capturing":
            self._capture = self.guidance = None

    def click(self, point: complex, result: FrameResult) -> None:
        """`point` is in the frame's own pixels."""
        for face in reversed(result.faces):  # smallest first, since it may lie within another box
            x, y, width, height = face.box
            inside = x <= point.real <= x + width and y <= point.imag <= y + height
            if inside and face.label is not Label.NOT_FACE:
                self.face, self._clicked = face, face.track
                return

    def press(self, key: str) -> None:
        if self.asking:
            self._type(key)
        elif self._capture and key == ESCAPE:
            self._capture = self.guidance = None
            self._say("Cancelled. Nothing was stored.")
        elif self.questions and not self._capture and key.lower() != "q":
            self._answer(key.lower())
        elif key.lower() in ("q", ESCAPE):
            self.quit = True
        elif not self._capture:
            self._command(key.lower())

    def wait(self) -> None:
        """Until every change that was asked for is stored."""
        self._storer.submit(lambda: None).result()

    def close(self) -> None:
        self._storer.shutdown()

    def _command(self, key: str) -> None:
        if key == "e":
            self.asking, self.typed = "enrol", ""
        elif key in ("t", "n") and self.face is None:
            self._say("Nobody is in view.")
        elif key == "t":
            self.asking, self.typed = "correct", ""
        elif key == "n" and self.face:
            self._store(partial(self._reject, self.face))
        else:
            self.panel.press(key)

    def _type(self, key: str) -> None:
        if key == ESCAPE:
            self.asking = None
        elif key == BACKSPACE:
            self.typed = self.typed[:-1]
        elif key != ENTER:
            self.typed = (self.typed + key * key.isprintable())[:MAX_NAME_LENGTH]
        elif self.typed.strip():
            asking, self.asking = self.asking, None
            try:
                if asking == "correct" and self.face:
                    self._add(partial(self.session.this_is, self.face, tidy_name(self.name)))
                else:
                    self.session.gallery.check_lasting(self.name)
                    self._capture = capture_of(self.face, self.session.analyser)
                    self.panel.paused = False
            except LiveRecogError as error:
                self._say(str(error))

    def _answer(self, key: str) -> None:
        if key == "y":
            self._store(self.questions.popleft().on_yes)
        elif key in ("n", ESCAPE):
            self.questions.popleft()

    def _add(self, add: Callable[..., Enrolment]) -> None:
        def attempt(confirmed: bool) -> str:
            enrolment = add(confirmed=confirmed)
            name = enrolment.name
            if enrolment.needs_confirmation:
                text = f"This is plainly not the {name} who is enrolled. Add it to them anyway?"
                self.questions.append(Question(text, partial(attempt, True)))
                return "Nothing was stored. If two people share a name, add an initial."
            self.questions.extend(self._offer_to_move(each, name) for each in enrolment.misfiled)
            twin = f" This face is also enrolled as {enrolment.resembles}."
            return f"Added {_snapshots(enrolment.added)} to {name}." + twin * bool(
                enrolment.resembles
            )

        self._store(partial(attempt, False))

    def _offer_to_move(self, misfiled: Misfiled, name: str) -> Question:
        snapshots = _snapshots(len(misfiled.snapshot_ids))

        def move() -> str:
            self.session.move_snapshots(misfiled.snapshot_ids, name)
            return f"Moved {snapshots} from {misfiled.name} to {name}."

        if misfiled.all_of_them:
            return Question(f"{misfiled.name} is this same face. Merge them into {name}?", move)
        return Question(f"{misfiled.name} has {snapshots} of this face. Move to {name}?", move)

    def _reject(self, face: Sighting) -> str:
        if misfiled := self.session.not_this_person(face):
            name, snapshots = misfiled.name, _snapshots(len(misfiled.snapshot_ids))

            def remove() -> str:
                if misfiled.all_of_them:
                    self.session.forget(name)
                    return f"Forgot {name}."
                self.session.remove_snapshots(misfiled.snapshot_ids)
                return f"Removed {snapshots} from {name}."

            text = f"{name} has {snapshots} of this face. Erase for good?"
            if misfiled.all_of_them:
                text = f"Every snapshot of {name} shows this face. Erase {name} and their visits?"
            self.questions.append(Question(text, remove))
        return f"This face will not be called {face.name} again."

    def _store(self, change: Callable[[], str]) -> None:
        def report(done: Future[str]) -> None:
            try:
                self._say(done.result())
            except LiveRecogError as error:
                self._say(str(error))

        self._storer.submit(change).add_done_callback(report)

    def _say(self, message: str) -> None:
        self._message, self._message_until = message, time.monotonic() + _MESSAGE_S
