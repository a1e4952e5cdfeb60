"""Finding and measuring faces. Nothing here depends on who is enrolled."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from cascades.arrays import Array
from cascades.detection import Detector
from cascades.face import Face
from cascades.finder import FaceFinder
from cascades.threads import workers
from live_recog.eigenfaces.faceness import is_face
from live_recog.recognition.model import Model
from live_recog.results import Observation


class FaceAnalyser:
    """Safe to share between threads. It is also the `Examiner` that enrolment asks."""

    def __init__(self, model: Model, detector: Detector | None = None) -> None:
        self.finder = FaceFinder(detector)
        self.searchers = ThreadPoolExecutor(max(workers() - 1, 1))
        """For all cameras together, since each thread holds a cascade of its own."""
        self.model, self.background, self.likeness = model, model.background, model.likeness

    def measure(
        self, faces: Sequence[Face], vouched: bool = False, model: Model | None = None
    ) -> list[Observation]:
        """`model` says what is a face, where other features than the analyser's own decide."""
        if not faces:
            return []
        codes = self.background.encode([face.portrait for face in faces])
        distances = (model or self.model).distance(codes)
        return [
            Observation(
                face,
                code,
                is_face(face.fit, float(distance), vouched or face.sure),
                self.background.eigenfaces,
            )
            for face, code, distance in zip(faces, codes, distances, strict=True)
        ]

    def analyse(
        self, grey: Array, cropped: bool = False, thorough: bool = False, model: Model | None = None
    ) -> list[Observation]:
        """Every detection in a still picture, largest first."""
        faces = [self.finder.whole(grey)] if cropped else self.finder.find(grey, thorough)
        return self.measure(faces, cropped, model)

    def real_faces(self, grey: Array, cropped: bool = False) -> list[tuple[Face, Array]]:
        # Thorough, because missing a second face could enrol the wrong one.
        observations = [
            observation
            for observation in self.analyse(grey, cropped, thorough=True)
            if observation.is_face
        ]
        return [(observation.face, observation.code) for observation in observations]

    def signature(self, codes: Array) -> Array:
        return self.background.signature(codes)
