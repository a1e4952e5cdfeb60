"""Detection and alignment together: a grey picture in, aligned faces out."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from cascades.aligner import shipped_aligner
from cascades.arrays import Array
from cascades.detection import Detection, Detector, min_face_px, shrink
from cascades.face import Face
from cascades.haar import HaarDetector
from cascades.pose import Pose

# These are the aligner's log odds. Clear faces give 25 to 60, masked ones about 25, profiles 10.
FACE_FIT = 3.5
"""Above it is a face. Scenes with none reach 2.7."""
TRACK_FIT = 7.0
"""A new track needs this much, since video gives a false alarm many more chances."""
SURE_FIT = 18.0
"""Above it, no further search is needed."""
_CLEAR_FIT = 30.0  # another start does not improve on this
_HOPELESS_FIT = -4.0  # the aligner does not come back from this

_SIDE_ON = np.array([0, 0, 0.3, 0, 0])  # marks a face that cannot be aligned as too turned to name

# The smallest face that a search is for, in multiples of the usual. Small ones cost the most.
_QUICK_SIZE, _LAST_SIZE = 1.3, 0.6
_RARE_FACES_ACROSS = 40  # in a large picture, the later searches go no finer
_TURNED_FACE_PX = 48  # a large picture is shrunk before it is turned
_LEANING_BESIDE = 0.6  # of the largest face's width: the same, for a leaning face beside it
# How crops are usually framed (brows to chin, a detector's box, the whole head): the face's width
# in picture widths, and how far its centre is below the middle in picture heights.
_FRAMINGS = ((1.4, -0.08), (1.0, 0.05), (0.75, 0.0))
# Whoever made a crop may have aligned it, and in harsh light better than the aligner can. So the
# usual framing stands unless free alignment fits this much better.
_TRUST_IN_FRAMING = 18.0


class FaceFinder:
    def __init__(self, detector: Detector | None = None) -> None:
        self.detector = detector or HaarDetector()
        self.aligner = shipped_aligner()

    def find(self, grey: Array, thorough: bool = False) -> list[Face]:
        """Every candidate in a still picture, largest first.

        A quick upright search is enough when it finds one sure face, unless `thorough`. Leaning
        faces are searched for next. With still no good face, the picture is tried the other ways
        up, and then for small faces and profiles.
        """
        usual, detect, tilts = min_face_px(grey.shape), self.detector.detect, self.detector.tilts
        faces = [] if thorough else self.settle(grey, detect(grey, _QUICK_SIZE * usual, quick=True))
        if len(_sure(faces)) != 1:
            faces = self.settle(grey, detect(grey, usual), faces)
        coarse = max(usual, max(grey.shape) / _RARE_FACES_ACROSS)
        smallest = max([coarse, *(_LEANING_BESIDE * face.pose.width for face in _sure(faces))])
        for tilt in tilts:
            faces = self.settle(grey, detect(grey, smallest, tilt, bool(_sure(faces))), faces)
        if not any(face.fit > _CLEAR_FIT for face in faces):
            faces = self._other_way_up(grey, smallest, faces) or faces
        if not _sure(faces):
            hits = detect(grey, _LAST_SIZE * coarse) + self.detector.profiles(grey, coarse)
            faces = self.settle(grey, hits, faces)
        return sorted(faces, key=lambda face: -face.pose.width)

    def _other_way_up(self, grey: Array, smallest_px: float, upright: list[Face]) -> list[Face]:
        """The faces of a picture that lies on its side or head, if one of them is sure and fits
        better than any that is `upright`.
        """
        small = shrink(grey, scale := min(_TURNED_FACE_PX / smallest_px, 1.0))
        best_fit, best = max([SURE_FIT, *(face.fit for face in upright)]), []
        for quarters in (1, 2, 3):
            turned, back = np.ascontiguousarray(np.rot90(small, quarters)), 1j**quarters
            middle, turned_middle = (complex(*each.shape[::-1]) / 2 for each in (small, turned))
            hits = [
                Detection(
                    Pose(
                        (middle + (hit.pose.centre - turned_middle) * back) / scale,
                        hit.pose.axis * back / scale,
                    ),
                    faint=True,
                )
                for hit in self.detector.detect(turned, smallest_px * scale, quick=True)
            ]
            faces = _sure(self.settle(grey, hits))
            if (fit := max([0.0, *(face.fit for face in faces)])) > best_fit:
                best_fit, best = fit, faces
        return best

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

    def settle(
        self, grey: Array, detections: Iterable[Detection], found: Sequence[Face] = ()
    ) -> list[Face]:
        """Align each detection, and keep one face where several end up together.

        They are added to those `found` already.
        """
        faces = list(found)
        for hit in detections:
            if any(face.fit > _CLEAR_FIT and face.pose.overlaps(hit.pose) for face in faces):
                continue
            landmarks, fit = self._align(grey, hit.pose, _HOPELESS_FIT if hit.faint else -math.inf)
            if hit.sure and (fit <= FACE_FIT or not Pose.of(landmarks).overlaps(hit.pose)):
                landmarks, fit = hit.pose.landmarks + hit.pose.axis * _SIDE_ON, TRACK_FIT
            if (fit > FACE_FIT or not hit.faint) and min(Pose.of(landmarks).box(grey.shape)[2:]):
                faces.append(Face.at(grey, landmarks, fit, hit.sure))
        return _best_of_overlapping(faces)

    def _align(
        self, grey: Array, start: Pose, give_up_below: float = -math.inf
    ) -> tuple[Array, float]:
        landmarks, fit = self.aligner.align(grey, start, give_up_below=give_up_below)
        if fit < _HOPELESS_FIT:
            return landmarks, fit
        # A second run from the first one's answer removes most of the detector's own jitter.
        return self.aligner.align(grey, Pose.of(landmarks), first_stage=1)


def is_part_of(face: Face, others: Sequence[Pose], sure: Sequence[Pose]) -> bool:
    """Whether it is one of the others, or is more likely the ear, hand or collar of a sure one."""
    doubtful = face.fit <= SURE_FIT and not face.sure
    return any(map(face.pose.overlaps, others)) or (doubtful and any(map(face.pose.touches, sure)))


def _sure(faces: list[Face]) -> list[Face]:
    return [face for face in faces if face.fit > SURE_FIT]


def _best_of_overlapping(faces: list[Face]) -> list[Face]:
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.fit):
        if not is_part_of(
            face, [other.pose for other in kept], [other.pose for other in _sure(kept)]
        ):
            kept.append(face)
    return kept
