"""Finding and measuring faces. Nothing here depends on who is enrolled."""

from collections.abc import Sequence

from cascades.arrays import Array
from cascades.detection import Detector
from cascades.face import Face
from cascades.finder import FaceFinder
from live_recog.eigenfaces.faceness import is_face
from live_recog.recognition.model import Model
from live_recog.results import Look


class Looker:
    """Safe to share between threads. It is also the `Examiner` that enrolment asks."""

    def __init__(self, model: Model, detector: Detector | None = None) -> None:
        self.finder = FaceFinder(detector)
        self.model, self.background, self.likeness = model, model.background, model.likeness

    def measure(self, faces: Sequence[Face], vouched: bool = False) -> list[Look]:
        codes = self.background.encode([face.portrait for face in faces])
        distances = self.background.distance(codes)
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
        return [(look.face, look.code) for look in looks]

    def signature(self, codes: Array) -> Array:
        return self.background.signature(codes)
