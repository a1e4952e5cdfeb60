"""One face over time."""

from cascades.arrays import Array
from cascades.face import Portrait
from cascades.pose import Pose
from enroll.quality import assess
from live_recog.recognition.decision import Decision
from live_recog.recognition.model import Model
from live_recog.recognition.recogniser import Recogniser
from live_recog.results import Label, Look, Sighting
from live_recog.tracking.evidence import Evidence
from live_recog.tracking.patch import UNCHANGED

_LOOK_EVERY_S = (0.8, 0.25, 0.09)
_SAME_LOOK = 0.97  # patches this alike are not even halfway through a dissolve
_SNAPSHOTS = 5
_SNAPSHOT_EVERY_S = 1.0


class Track:
    def __init__(
        self, number: int, model: Model, look: Look, patch: Array, time_s: float, doubted: bool
    ) -> None:
        self.number, self._model = number, model
        self.decision = Decision()
        """What is shown: the evidence's decision, unless another face has a better claim."""
        self.outscored: dict[str, float] = {}
        """For each name that it lost to a face beside it, that face's score."""
        self.evidence = Evidence(doubted)
        self._best: dict[int, tuple[float, Portrait]] = {}  # the best portrait of each second
        self.face_at_s, self.patch = time_s, patch
        self.add(look, patch, time_s)

    def add(self, look: Look, patch: Array, time_s: float) -> None:
        self.look, self.looked_at_s, self.looked_patch = look, time_s, patch
        self.signature = self._model.background.signature(look.code)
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

    @property
    def label(self) -> Label:
        return Label.of(self.decision, self.evidence.checking)

    def look_is_due(self, time_s: float, patch: Array) -> bool:
        """A name is checked more often if it is shaky or its face has changed, and most if both."""
        changed = bool(patch @ self.looked_patch < _SAME_LOOK)
        doubts = self.evidence.shaky + changed
        pace = {Label.CHECKING: 2, Label.UNKNOWN: 1}.get(self.label, doubts)
        return time_s - self.looked_at_s >= _LOOK_EVERY_S[pace]

    def likeness(self, signature: Array) -> float:
        """To the last look or to the whole track. Above `same_face`, it is this face."""
        if self.evidence.likeness_to_clearest(signature) < self._model.likeness.other_face:
            return 0.0
        whole = self._model.background.signature(self.evidence.code)
        # Means are smoother than single looks, so strangers come closer to them.
        return float(max(signature @ self.signature, signature @ whole - 0.1))

    def continues_with(self, look: Look, recogniser: Recogniser) -> bool:
        """Whether a look, taken where this face was followed to, is still the same person."""
        likeness = self._model.likeness
        least = likeness.turned_face if self._glided else likeness.same_face
        if self.likeness(self._model.background.signature(look.code)) > least:
            return True
        name = self.evidence.decision.name
        return name is not None and recogniser.label([look])[0].name == name

    def sighting(self, picture_shape: tuple[int, ...]) -> Sighting:
        snapshots = tuple(portrait for _, portrait in self._best.values())
        box, checking = self.pose.box(picture_shape), self.evidence.checking
        return Sighting.of(box, self.decision, self.look, snapshots, self.number, checking)
