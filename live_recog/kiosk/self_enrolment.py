"""A visitor adding themselves: one at a time, under a new name, with their own face only."""

import logging
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from cascades.errors import LiveRecogError
from enroll.gallery import NameTaken, NotEnrolled
from enroll.guided import GuidedCapture
from enroll.names import tidy_name
from enroll.quality import several_of_similar_size
from enroll.schema import GalleryError
from live_recog.kiosk.limits import TAKEN_NAMES_A_VISITOR, VISITOR_ENROLMENTS_A_MINUTE, RateLimit
from live_recog.kiosk.visitors import Visitor
from live_recog.recognition.guided_capture import capture_of, guide
from live_recog.results import FrameResult, Sighting
from live_recog.session import Session

CAPTURE_S = 6.0

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Attempt:
    visitor: Visitor
    name: str
    keep: bool
    capture: GuidedCapture
    status: dict[str, object]
    """What its own visitor is told. `state` is capturing, saving, done, failed or taken."""
    cancelled: bool = False


class SelfEnrolment:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._rate = RateLimit(VISITOR_ENROLMENTS_A_MINUTE)
        self._lock, self._storing = threading.Lock(), threading.Lock()
        self._attempt: Attempt | None = None

    def start(
        self, name: str, keep: bool, visitor: Visitor | None, in_view: FrameResult | None
    ) -> Attempt:
        """Only this visitor's face will be taken.

        Whether the name is in use is not looked up until the capture is over, or anyone could ask
        who is enrolled.
        """
        name = tidy_name(name)
        if visitor is None or in_view is None:
            raise LiveRecogError("I cannot see you. Face the camera and try again.")
        if several_of_similar_size(
            [f.observation.face for f in in_view.faces if f.observation and f.snapshots]
        ):
            raise LiveRecogError("I see more than one face. Step up alone and try again.")
        if visitor.taken_names >= TAKEN_NAMES_A_VISITOR:
            raise LiveRecogError("That was too many tries. Ask whoever runs this stand to add you.")
        self._rate.spend()
        capture = capture_of(visitor.face, self._session.analyser, CAPTURE_S)
        status = {"state": "capturing", "progress": 0, "prompt": "Look at the camera"}
        with self._lock:
            if self._attempt:
                raise LiveRecogError("Someone else is being added. Try again in a moment.")
            self._attempt = Attempt(visitor, name, keep, capture, status)
            return self._attempt

    def abandon(self, attempt: Attempt | None) -> None:
        """Stop a capture that is still going on."""
        with self._lock:
            if self._attempt is attempt:
                self._attempt = None

    def cancel(self, attempt: Attempt) -> None:
        """Nothing of it stays, even if it was stored while the visitor reached for the button."""
        self.abandon(attempt)
        attempt.cancelled = True
        with self._storing:
            if attempt.status["state"] == "done":
                with suppress(NotEnrolled):
                    self._session.forget(attempt.name)

    def see(self, result: FrameResult, face: Sighting | None, visitor: Visitor | None) -> None:
        """`face` is that of the visitor whose turn it is."""
        with self._lock:
            if (attempt := self._attempt) is None:
                return
            own = (face,) if face and visitor is attempt.visitor else ()
            guidance = guide(
                attempt.capture, replace(result, faces=own), self._session.analyser, attempt.name
            )
            if guidance.state == "capturing":
                progress = {"progress": guidance.progress, "prompt": guidance.prompt}
                attempt.status = {"state": "capturing", "advice": guidance.advice, **progress}
                return
            self._attempt = None
        if guidance.state == "abandoned":
            message = "I lost sight of you. Nothing was stored."
            attempt.status = {"state": "failed", "message": message}
        else:
            attempt.status = {"state": "saving", "progress": 1, "prompt": "One moment"}
            threading.Thread(target=self._store, args=(attempt,)).start()

    def _store(self, attempt: Attempt) -> None:
        session = self._session
        midnight = datetime.combine(date.today() + timedelta(days=1), time()).timestamp()
        try:
            admission = session.enroller.consider(attempt.name, attempt.capture.snapshots(), True)
            if any(each.name for each in session.refitter.fresh().decide(admission.seen)):
                raise LiveRecogError("I already know you. Nothing new was stored.")
            with self._storing:
                if attempt.cancelled:
                    return
                session.enroller.store(
                    admission, new_person=True, expires=None if attempt.keep else midnight
                )
                session.refitter.fresh()
                attempt.status = {"state": "done", "name": attempt.name, "keep": attempt.keep}
        except NameTaken as error:
            attempt.visitor.taken_names += 1
            attempt.status = {"state": "taken", "message": str(error)}
        except GalleryError as error:
            _log.warning("%s", error)
            message = "I could not store that. Ask whoever runs this stand."
            attempt.status = {"state": "failed", "message": message}
        except LiveRecogError as error:
            attempt.status = {"state": "failed", "message": str(error)}
