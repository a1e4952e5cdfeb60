"""Finding and measuring faces. Nothing here depends on who is enrolled."""

from collections.abc import Sequence

from cascades.arrays import Array
from cascades.detection import Detector
from cascades.face import Face, Portrait
from cascades.finder import FaceFinder
from live_recog.eigenfaces.background import shipped_background
from live_recog.eigenfaces.faceness import is_face
from live_recog.results import Look


class Looker:
    """Safe to share between threads. It is also the `Examiner` that enrolment asks."""

    def __init__(self, detector: Detector | None = None) -> None:
        self.finder = FaceFinder(detector)
        self.background = shipped_background()

    def measure(self, faces: Sequence[Face], vouched: bool = False) -> list[Look]:
        codes = self.background.encode([face.portrait for face in faces])
        distances = codes[:, self.background.parts["distance"].start]
        return [
            Look(face, code, is_face(face.fit, float(distance), vouched))
            for face, code, distance in zip(faces, codes, distances, strict=True)
        ]

    def looks(self, grey: Array, cropped: bool = False, thorough: bool = False) -> list[Look]:
        """Every detection in a still picture, largest first."""
        faces = [self.finder.whole(grey)] if cropped else self.finder.find(grey, thorough)
        return self.measure(faces, cropped)

    def real_faces(self, grey: Array, cropped: bool = False) -> list[tuple[Face, Array]]:
        # Thorough, because missing a second face could enrol the wrong one.
        looks = [look for look in self.looks(grey, cropped, thorough=True) if look.is_face]
        return [(look.face, self.background.signature(look.code)) for look in looks]

    def signatures(self, portraits: Sequence[Portrait]) -> Array:
        return self.background.signature(self.background.encode(portraits))
