"""Detection and alignment together: a grey picture in, aligned faces out."""

from collections.abc import Iterable

from cascades.aligner import shipped_aligner
from cascades.arrays import Array
from cascades.detection import Detection, Detector, min_face_px
from cascades.face import Face
from cascades.haar import HaarDetector
from cascades.pose import Pose

SURE_FIT = 6.0
"""Aligner log odds above which no further search is needed."""

_QUICK_SIZE = 1.3  # a quick search skips the smallest faces, which cost the most to look for
_HOPELESS_FIT = -5.0  # a second run of the aligner does not come back from this
# How crops are usually framed (brows to chin, a detector's box, the whole head): the face's width
# in picture widths, and how far its centre is below the middle in picture heights.
_FRAMINGS = ((1.4, -0.08), (1.0, 0.05), (0.75, 0.0))
# Whoever made a crop may have aligned it, and in harsh light better than the aligner can. So the
# usual framing stands unless free alignment fits this much better.
# Unaligned crops lose little up to 9.
_TRUST_IN_FRAMING = 7.0


class FaceFinder:
    def __init__(self, detector: Detector | None = None) -> None:
        self.detector = detector or HaarDetector()
        self.aligner = shipped_aligner()

    def find(self, grey: Array, thorough: bool = False) -> list[Face]:
        """Every candidate in a still picture, largest first.

        A quick search is enough when it finds one sure face, unless `thorough`. With none, ever
        harder searches follow.
        """
        smallest = min_face_px(grey.shape)
        first = smallest if thorough else _QUICK_SIZE * smallest
        faces = self.settle(grey, self.detector.detect(grey, first, quick=not thorough))
        if not thorough and sum(face.fit > SURE_FIT for face in faces) != 1:
            return self.find(grey, thorough=True)
        for size, tilt in [
            *((smallest, tilt) for tilt in self.detector.tilts),
            (smallest / 2, 0.0),
        ]:
            if any(face.fit > SURE_FIT for face in faces):
                break
            found = self.settle(grey, self.detector.detect(grey, size, tilt))
            faces = _best_of_overlapping(faces + [face for face in found if face.fit > 0])
        return sorted(faces, key=lambda face: -face.pose.width)

    def whole(self, grey: Array) -> Face:
        """The face in a picture that is already one tight face."""
        height, width = grey.shape
        middle = complex(width - 1, height - 1) / 2
        framings = [Pose(middle + 1j * drop * height, size * width) for size, drop in _FRAMINGS]
        last_stage = len(self.aligner.steps) - 1
        nudged = [self.aligner.align(grey, framing, last_stage) for framing in framings]
        landmarks, fit = max(nudged, key=lambda result: result[1])
        free, free_fit = max((self._align(grey, f) for f in framings), key=lambda result: result[1])
        return Face.at(
            grey, free if free_fit > fit + _TRUST_IN_FRAMING else landmarks, max(fit, free_fit)
        )

    def settle(self, grey: Array, detections: Iterable[Detection]) -> list[Face]:
        """Align each detection, and keep one face where several end up together."""
        faces = []
        for detection in detections:
            landmarks, fit = self._align(grey, detection.pose)
            if (fit > 0 or not detection.faint) and min(Pose.of(landmarks).box(grey.shape)[2:]) > 0:
                faces.append(Face.at(grey, landmarks, fit))
        return _best_of_overlapping(faces)

    def _align(self, grey: Array, start: Pose) -> tuple[Array, float]:
        landmarks, fit = self.aligner.align(grey, start)
        if fit < _HOPELESS_FIT:
            return landmarks, fit
        # A second run from the first one's answer removes most of the detector's own jitter.
        return self.aligner.align(grey, Pose.of(landmarks), first_stage=1)


def _best_of_overlapping(faces: list[Face]) -> list[Face]:
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.fit):
        if not any(face.pose.overlaps(other.pose) for other in kept):
            kept.append(face)
    return kept
