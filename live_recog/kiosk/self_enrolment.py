"""A visitor adding themselves, or saying that they are on the list. One at a time for each camera,
and with their own face only.
"""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from cascades.errors import LiveRecogError
from enroll.guided import GuidedCapture
from enroll.names import tidy_name
from enroll.people import NameTaken, NotEnrolled, name_taken
from enroll.quality import several_of_similar_size
from enroll.schema import GalleryError
from enroll.visits import span_of
from live_recog.kiosk.claims import Claims
from live_recog.kiosk.limits import TAKEN_NAMES_A_VISITOR, VISITOR_ENROLMENTS_A_MINUTE, RateLimit
from live_recog.kiosk.visitors import Visitor
from live_recog.recognition.guided_capture import capture_of, guide
from live_recog.results import FrameResult, Sighting
from live_recog.session import Session

CAPTURE_S = 6.0

Purpose = Literal["today", "keep", "claim"]

_UNWATCHED_S = 4.0  # a capture whose screen has gone for this long stops
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Attempt:
    visitor: Visitor
    name: str
    purpose: Purpose
    capture: GuidedCapture
    status: dict[str, object]
    """`state` is capturing, saving, done, claimed, failed or taken."""
    cancelled: bool = False
    watched_at: float = field(default_factory=time.monotonic)

    def status_for(self, visitor: Visitor | None) -> dict[str, object] | None:
        """Only its own visitor is told, except that a capture was cut short."""
        return self.status if visitor is self.visitor or self.status.get("cutShort") else None


class SelfEnrolment:
    def __init__(self, session: Session, claims: Claims, camera: str) -> None:
        self._session, self._claims, self._camera = session, claims, camera
        self._rate = RateLimit(VISITOR_ENROLMENTS_A_MINUTE)
        self._lock, self._storing = threading.Lock(), threading.Lock()
        self._attempt: Attempt | None = None

    def start(
        self, name: str, purpose: Purpose, visitor: Visitor | None, in_view: FrameResult
    ) -> Attempt:
        """Only this visitor's face will be taken.

        Whether the name is in use is not looked up until the capture is over, and for a claim
        never, or anyone could ask who is enrolled.
        """
        name = tidy_name(name)
        if visitor is None:
            raise LiveRecogError("I cannot see you. Face the camera and try again.")
        if not visitor.alive:
            raise LiveRecogError("Turn your head a little, and try again.")
        others = [face for face in in_view.faces if face.snapshots and face.live is not False]
        if several_of_similar_size([face.observation.face for face in others if face.observation]):
            raise LiveRecogError("I see more than one face. Step up alone and try again.")
        if visitor.taken_names >= TAKEN_NAMES_A_VISITOR and purpose != "claim":
            raise LiveRecogError("That was too many tries. Ask whoever runs this stand to add you.")
        self._rate.spend()
        capture = capture_of(visitor.face, self._session.analyser, CAPTURE_S)
        status = {"state": "capturing", "progress": 0, "prompt": "Look at the camera"}
        with self._lock:
            if self._attempt:
                raise LiveRecogError("Someone else is being added. Try again in a moment.")
            self._attempt = Attempt(visitor, name, purpose, capture, status)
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
            if attempt.status["state"] == "claimed":
                self._claims.withdraw(attempt.visitor)
            elif attempt.status["state"] == "done":
                with suppress(NotEnrolled):
                    self._session.forget(attempt.name)

    def claim_instead(self, attempt: Attempt) -> None:
        """For a visitor who was told that their own name is taken."""
        if attempt.status["state"] == "taken":
            attempt.purpose = "claim"
            self._store(attempt)

    def see(self, result: FrameResult) -> tuple[Visitor, Sighting | None] | None:
        """During a capture: its visitor, and their face if it is in view."""
        with self._lock:
            if (attempt := self._attempt) is None:
                return None
            guidance = guide(attempt.capture, result, self._session.analyser, attempt.name)
            unwatched = time.monotonic() - attempt.watched_at > _UNWATCHED_S
            if guidance.state == "capturing" and not unwatched:
                progress = {"progress": guidance.progress, "prompt": guidance.prompt}
                attempt.status = {"state": "capturing", "advice": guidance.advice, **progress}
                own = (face for face in result.faces if face.track == guidance.track)
                return attempt.visitor, next(own, None)
            self._attempt = None
        if guidance.state == "done" and not unwatched:
            attempt.status = {"state": "saving", "progress": 1, "prompt": "One moment"}
            threading.Thread(target=self._store, args=(attempt,)).start()
        else:
            cause = (
                "The camera stopped" if result.frame.notice or unwatched else "I lost sight of you"
            )
            message = f"{cause}, so nothing was stored. Please try again."
            attempt.status = {"state": "failed", "message": message, "cutShort": True}
        return None

    def _store(self, attempt: Attempt) -> None:
        session, portraits = self._session, attempt.capture.snapshots()
        try:
            admission = session.enroller.consider(attempt.name, portraits, True)
            known = any(each.name for each in session.refitter.fresh().decide(admission.seen))
            if known and attempt.purpose != "claim":
                if session.gallery.find(attempt.name):
                    raise name_taken(attempt.name)  # which lets them say that it is theirs
                raise LiveRecogError("I already know you. Nothing new was stored.")
            with self._storing:
                if attempt.cancelled:
                    return
                if attempt.purpose == "claim":
                    self._claims.add(attempt.visitor, attempt.name, portraits, self._camera)
                    attempt.status = {"state": "claimed"}
                    return
                if session.gallery.find(attempt.name):
                    raise name_taken(attempt.name)
                keep = attempt.purpose == "keep"
                midnight = span_of(None, None)[1]
                session.enroller.store(
                    admission, new_person=True, expires=None if keep else midnight
                )
                session.refitter.fresh()
                attempt.status = {"state": "done", "name": attempt.name, "keep": keep}
        except NameTaken:
            attempt.visitor.taken_names += 1
            attempt.status = {"state": "taken", "message": str(name_taken(attempt.name))}
        except GalleryError as error:
            _log.warning("%s", error)
            message = "I could not store that. Ask whoever runs this stand."
            attempt.status = {"state": "failed", "message": message}
        except LiveRecogError as error:
            attempt.status = {"state": "failed", "message": str(error)}
