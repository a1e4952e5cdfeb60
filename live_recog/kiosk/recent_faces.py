"""The last faces that were seen, one for each track, so that a label can be corrected after its
face has moved on. They are held in memory only, and for minutes.
"""

import threading
import time
from dataclasses import dataclass, field
from itertools import count

from cascades.errors import LiveRecogError
from live_recog.pipeline import Listener
from live_recog.results import FrameResult, Label, Sighting

MOST_FACES = 36
KEPT_S = 600.0

_IN_VIEW_S = 1.0


@dataclass(eq=False)
class RecentFace:
    id: int
    camera: str
    face: Sighting
    first_at: float
    last_at: float
    """Unix times."""
    person_id: int | None = None
    """Who it was last named as, or corrected to. An unknown moment does not clear that."""
    refused: set[int] = field(default_factory=set)
    """The people whom a correction has said that it is not."""
    visit_id: int | None = None
    """The visit that a correction recorded for it."""

    @property
    def in_view(self) -> bool:
        return time.time() - self.last_at < _IN_VIEW_S


class RecentFaces(Listener):
    """Safe to share between threads."""

    def __init__(self) -> None:
        # From the clock, so that a page left open over a restart cannot correct another face.
        self._lock, self._ids = threading.Lock(), count(time.time_ns() // 10**6)
        self._faces: dict[tuple[str, int | None], RecentFace] = {}

    def on_frame(self, result: FrameResult) -> None:
        now = time.time()
        with self._lock:
            for face in result.faces:
                key = result.camera, face.track
                if key not in self._faces and face.label is not Label.NOT_FACE:
                    self._faces[key] = RecentFace(next(self._ids), result.camera, face, now, now)
                if recent := self._faces.get(key):
                    recent.face, recent.last_at = face, now
                    person = result.people.get(face.name or "")
                    if person and person.id not in recent.refused:
                        recent.person_id = person.id
            self._forget_old()

    def newest_first(self) -> list[RecentFace]:
        with self._lock:
            self._forget_old()
            return list(self._faces.values())[::-1]

    def find(
        self, face_id: int | None, track: int | None = None, camera: str | None = None
    ) -> RecentFace:
        found = [
            recent
            for recent in self.newest_first()
            if recent.id == face_id
            or (face_id is None and recent.face.track == track and camera in (None, recent.camera))
        ]
        if len(found) > 1:
            raise LiveRecogError("Several cameras have that track. Say which camera is meant.")
        if not found:
            raise LiveRecogError("That face is no longer among the recent ones. Choose another.")
        return found[0]

    def _forget_old(self) -> None:
        """A face that left before it had any label is not worth a place."""
        seen = [
            r
            for r in self._faces.values()
            if r.in_view or r.person_id or r.face.label is not Label.CHECKING
        ]
        latest = sorted(seen, key=lambda recent: -recent.last_at)[:MOST_FACES]
        kept = {recent for recent in latest if time.time() - recent.last_at < KEPT_S}
        self._faces = {key: recent for key, recent in self._faces.items() if recent in kept}
