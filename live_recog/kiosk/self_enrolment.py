"""A visitor adding themselves: one at a time, under a new name, with their own face only."""

import threading
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from cascades.errors import LiveRecogError
from enroll.gallery import name_taken
from enroll.guided import GuidedCapture
from enroll.names import tidy_name
from enroll.quality import several_of_similar_size
from live_recog.api import Session
from live_recog.capturing import capture_of, guide
from live_recog.kiosk.limits import VISITOR_ENROLMENTS_A_MINUTE, RateLimit
from live_recog.recognition.enrolment import owner
from live_recog.results import FrameResult

CAPTURE_S = 6.0


@dataclass
class Attempt:
    name: str
    keep: bool
    capture: GuidedCapture
    status: dict[str, object]
    """What its own viewer is told. `state` is capturing, saving, done or failed."""


class SelfEnrolment:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._rate = RateLimit(VISITOR_ENROLMENTS_A_MINUTE)
        self._lock = threading.Lock()
        self._attempt: Attempt | None = None

    def start(self, name: str, keep: bool, in_view: FrameResult | None) -> Attempt:
        """The face that is in view now is the only one that will be taken."""
        name = tidy_name(name)
        self._rate.spend()
        if self._session.gallery.find(name):
            raise name_taken(name)
        faces = [face for face in (in_view.faces if in_view else ()) if face.snapshots]
        if not faces:
            raise LiveRecogError("I cannot see you. Face the camera and try again.")
        if several_of_similar_size([face.look.face for face in faces if face.look]):
            raise LiveRecogError("I see more than one face. Step up alone and try again.")
        status = {"state": "capturing", "progress": 0, "prompt": "Look at the camera"}
        with self._lock:
            if self._attempt:
                raise LiveRecogError("Someone else is being added. Try again in a moment.")
            self._attempt = Attempt(
                name, keep, capture_of(faces[0], self._session.looker, CAPTURE_S), status
            )
            return self._attempt

    def cancel(self, attempt: Attempt | None) -> None:
        with self._lock:
            if self._attempt is attempt:
                self._attempt = None

    def see(self, result: FrameResult) -> None:
        with self._lock:
            if (attempt := self._attempt) is None:
                return
            guidance = guide(attempt.capture, result, self._session.looker, attempt.name)
            if guidance.state == "capturing":
                progress = {"progress": guidance.progress, "prompt": guidance.prompt}
                attempt.status = {"state": "capturing", "advice": guidance.advice, **progress}
                return
            self._attempt = None
        if guidance.state == "abandoned":
            attempt.status = {
                "state": "failed",
                "message": "I lost sight of you. Nothing was stored.",
            }
        else:
            attempt.status = {"state": "saving", "progress": 1, "prompt": "One moment"}
            threading.Thread(target=self._store, args=(attempt,)).start()

    def _store(self, attempt: Attempt) -> None:
        session, snapshots = self._session, attempt.capture.snapshots()
        try:
            admission = session.enroller.consider(attempt.name, snapshots, confirmed=True)
            if known := owner(admission.codes, session.refitter.fresh(), attempt.name):
                raise LiveRecogError(f"I already know you, as {known}. Nothing new was stored.")
            midnight = datetime.combine(date.today() + timedelta(days=1), time()).timestamp()
            expires = None if attempt.keep else midnight
            session.enroller.store(admission, new_person=True, expires=expires)
            session.refitter.fresh()
            attempt.status = {"state": "done", "name": attempt.name, "keep": attempt.keep}
        except LiveRecogError as error:
            attempt.status = {"state": "failed", "message": str(error)}
