"""When and where to run the detector, which costs as much as following thirty faces."""

from collections.abc import Sequence
from itertools import cycle

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.detection import Detection, Detector, min_face_px, shrink
from cascades.pose import Pose

_EVERY_S = 0.16  # so that a newcomer is boxed within a quarter of a second
_SWEEP_EVERY_S = 1.5  # the whole frame, at one tilt after another, for faces that hold still
_MAX_FACES_ACROSS = 26
_CELLS_A_FACE = 6  # across the smallest face
_CHANGE = 0.12  # of a cell's brightness: well above sensor noise, which the cell averages away
_MIN_CHANGED_CELLS = 9
_MARGIN_CELLS = 3
_CUT_SHARE = 0.1  # of the cells, from one frame to the next


class Search:
    """Looks only where the picture has changed since it last looked."""

    def __init__(self, detector: Detector, shape: tuple[int, ...]) -> None:
        self._detector = detector
        self._min_face_px = max(min_face_px(shape), max(shape) / _MAX_FACES_ACROSS)
        self._cell_px = self._min_face_px / _CELLS_A_FACE
        self._tilts = cycle((*detector.tilts, 0.0))
        self._searched: Array | None = None
        self._previous: Array | None = None
        self._suspects: list[Pose] = []
        self._next_s = self._next_sweep_s = 0.0

    def recheck(self, pose: Pose, at_once: bool = False) -> None:
        """Look here in the next search, changed or not."""
        self._suspects.append(pose)
        if at_once:
            self._next_s = 0.0

    def candidates(self, grey: Array, time_s: float, followed: Sequence[Pose]) -> list[Detection]:
        """Rough positions of faces other than the `followed` ones. Usually there is no search."""
        cells = shrink(grey, 1 / self._cell_px)
        previous, self._previous = self._previous, cells
        if self._searched is None or previous is None:
            self._searched, self._next_sweep_s = cells.copy(), time_s + _SWEEP_EVERY_S / 3
            changed = np.ones_like(cells)
        elif time_s >= self._next_s or _changed(cells, previous).mean() > _CUT_SHARE:
            changed = _changed(cells, self._searched)
        elif time_s >= self._next_sweep_s:
            self._next_sweep_s = time_s + _SWEEP_EVERY_S
            return self._detect(grey, 0, 0, followed, next(self._tilts))
        else:
            return []
        self._next_s = time_s + _EVERY_S
        found = []
        for left, top, width, height in self._regions(changed, followed):
            rows, columns = slice(top, top + height), slice(left, left + width)
            self._searched[rows, columns] = cells[rows, columns]
            x, y, right, bottom = (
                round(edge * self._cell_px) for edge in (left, top, columns.stop, rows.stop)
            )
            found += self._detect(grey[y:bottom, x:right], x, y, followed)
        if time_s >= self._next_sweep_s + _SWEEP_EVERY_S:  # a slow source searches on every frame
            self._next_sweep_s = time_s
            found += self._detect(grey, 0, 0, followed, next(self._tilts))
        return found

    def _regions(self, changed: Array, followed: Sequence[Pose]) -> list[list[int]]:
        for poses, value, scale in ((self._suspects, 1, 1.3), (followed, 0, 1.0)):
            for pose in poses:
                small = Pose(pose.centre / self._cell_px, pose.axis * scale / self._cell_px)
                x, y, width, height = small.box(changed.shape)
                changed[y : y + height, x : x + width] = value
        self._suspects = []
        # Thin changes are the moving edges of things that were there already.
        solid = cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        grown = cv2.dilate(solid, np.ones((2 * _MARGIN_CELLS + 1,) * 2, np.uint8))
        boxes = cv2.connectedComponentsWithStats(grown)[2][1:, :4].tolist()
        return [
            [x, y, width, height]
            for x, y, width, height in boxes
            if solid[y : y + height, x : x + width].sum() >= _MIN_CHANGED_CELLS
        ]

    def _detect(
        self, region: Array, x: int, y: int, followed: Sequence[Pose], tilt: float = 0.0
    ) -> list[Detection]:
        found = self._detector.detect(region, self._min_face_px, tilt)
        found = [Detection(Pose(d.pose.centre + complex(x, y), d.pose.axis), d.faint) for d in found]
        return [d for d in found if not any(d.pose.overlaps(other) for other in followed)]


def _changed(cells: Array, before: Array) -> Array:
    allowed = cv2.convertScaleAbs(before, alpha=_CHANGE, beta=3)
    return np.asarray(cv2.absdiff(cells, before) > allowed).view(np.uint8)
