"""One face over time."""

from cascades.arrays import Array
from cascades.face import Portrait
from cascades.pose import Pose
from enroll.quality import SAME_FACE, assess
from live_recog.eigenfaces.background import shipped_background
from live_recog.recogniser import Recogniser
from live_recog.results import Label, Look, Sighting
from live_recog.tracking.evidence import Evidence
from live_recog.tracking.patch import UNCHANGED

_LOOK_EVERY_S = {Label.CHECKING: 0.09, Label.UNKNOWN: 0.25, Label.KNOWN: 0.8}
# A face that was followed with no jump may have changed this much, by turning or behind a hand.
# Cuts between people in one room give about 0.1.
_TURNED_FACE = 0.34
_SNAPSHOTS = 5
_SNAPSHOT_EVERY_S = 1.0


class Track:
    def __init__(self, number: int, look: Look, patch: Array, time_s: float, doubted: bool) -> None:
        self.number = number
        self.evidence = Evidence(doubted)
        self._best: dict[int, tuple[float, Portrait]] = {}  # the best portrait of each second
        self.face_at_s, self.patch = time_s, patch
        self.add(look, patch, time_s)

    def add(self, look: Look, patch: Array, time_s: float) -> None:
        self.look, self.looked_at_s, self.looked_patch = look, time_s, patch
        self.signature = shipped_background().signature(look.code)
        self.move(look.face.pose, patch)
        if not look.is_face:
            return  # a hand is passing over it
        self.face_at_s = time_s
        quality = assess(look.face).score
        self.evidence.add(look.code, quality, time_s)
        second = int(time_s / _SNAPSHOT_EVERY_S)
        if second not in self._best or quality > self._best[second][0]:
            self._best[second] = quality, look.face.portrait
        if len(self._best) > _SNAPSHOTS:
            del self._best[min(self._best, key=lambda key: self._best[key][0])]

    def move(self, pose: Pose, patch: Array) -> None:
        self._glided = patch @ self.patch > UNCHANGED
        self.pose, self.patch = pose, patch

    def look_is_due(self, time_s: float) -> bool:
        pace = Label.UNKNOWN if self.evidence.shaky else self.evidence.label
        return time_s - self.looked_at_s >= _LOOK_EVERY_S[pace]

    def likeness(self, signature: Array) -> float:
        """To the last look or to the whole track. Above `SAME_FACE`, it is this face."""
        whole = shipped_background().signature(self.evidence.code)
        # Means are smoother than single looks, so strangers come closer to them.
        return float(max(signature @ self.signature, signature @ whole - 0.1))

    def continues_with(self, look: Look, recogniser: Recogniser) -> bool:
        """Whether a look, taken where this face was followed to, is still the same person."""
        least = _TURNED_FACE if self._glided else SAME_FACE
        if self.likeness(shipped_background().signature(look.code)) > least:
            return True
        name = self.evidence.match.closest if self.evidence.match else None
        return self.evidence.label is Label.KNOWN and recogniser.label([look])[0].name == name

    def sighting(self, picture_shape: tuple[int, ...]) -> Sighting:
        match = self.evidence.match
        return Sighting(
            self.pose.box(picture_shape),
            self.evidence.label,
            match.closest if match else None,
            match.score if match else None,
            self.number,
            self.look,
            tuple(portrait for _, portrait in self._best.values()),
        )
