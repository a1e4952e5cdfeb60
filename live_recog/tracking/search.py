"""When and where to run the detector, which costs as much as following thirty faces.

A routine search covers only what has changed, runs on another thread, and is collected a fixed
time later, so a recording gives the same result on every run. When a face has been lost, or a cut
comes with nobody in view, the search is immediate. With nobody to follow, it is also thorough.
"""

import math
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.detection import Detection, Detector, min_face_px, shrink
from cascades.pose import Box, Pose
from live_recog.video.settings import Scene

# Together these box a newcomer within a quarter of a second.
_EVERY_S = 0.16
_COLLECT_AFTER_S = 0.09
# For faces that hold still, the whole frame is swept at one tilt after another. While a face is
# tracked, that is done every 2.4 s instead.
_SWEEP_EVERY_S = 0.8
_MAX_FACES_ACROSS, _ALWAYS_FOUND_PX = 26, 64
_CELLS_A_FACE = 6  # across the smallest face
_CHANGE = 0.12  # of a cell's brightness: well above sensor noise, which the cell averages away
_MARGIN_CELLS = 3
_CUT_SHARE = 0.2  # of the cells, from one frame to the next
# Most change is a followed person's own hands and body, within this many face widths of them.
# Anyone who appears there is in front of them, so has a face of at least this share of theirs.
_REACH, _IN_FRONT = 2.5, 0.8
_BODY_EVERY_S = 3 * _EVERY_S  # the least time between two searches there


class _Region(NamedTuple):
    box: Box
    min_face_px: float


class Search:
    def __init__(
        self, detector: Detector, searcher: Executor, shape: tuple[int, ...], scene: Scene
    ) -> None:
        self._detector, self._searcher = detector, searcher
        usual_px = max(min_face_px(shape), min(max(shape) / _MAX_FACES_ACROSS, _ALWAYS_FOUND_PX))
        self._min_face_px, self._scene = scene.smallest_face or usual_px, scene
        self._cell_px = self._min_face_px / _CELLS_A_FACE
        self._sweeps = (0.0, *detector.tilts)
        self._tilts = cycle(self._sweeps)
        self._searched: Array = np.empty(0)
        self._latest: Array = np.empty(0)
        self._suspects: list[Pose] = []
        self._urgent = False
        self._running: list[tuple[float, Future[list[Detection]]]] = []
        self._next_s = self._next_sweep_s = 0.0
        self._next_body_s = -math.inf

    def recheck(self, pose: Pose, at_once: bool = False) -> None:
        """Include this place in the next search, changed or not."""
        self._suspects.append(pose)
        self._urgent |= at_once

    def candidates(self, grey: Array, time_s: float, followed: Sequence[Pose]) -> list[Detection]:
        """Rough positions of faces other than the `followed` ones. Usually there are none."""
        whole = [_Region((0, 0, grey.shape[1], grey.shape[0]), self._min_face_px)]
        found, is_first = [], not self._searched.size
        while self._running and time_s >= self._running[0][0]:
            found += self._running.pop(0)[1].result()
        if is_first:
            self._searched = self._cells(grey).copy()
            self._next_s, self._next_sweep_s = time_s + _EVERY_S, time_s + _SWEEP_EVERY_S
            found = self._detect(grey, whole)
        elif self._urgent or (not followed and self._is_cut(grey)):
            self._next_s = time_s + _EVERY_S
            found += self._detect(grey, self._regions(grey, time_s, followed), quick=True)
        elif time_s >= self._next_s:
            self._next_s = time_s + _EVERY_S
            regions = self._regions(grey, time_s, followed)
            self._start(time_s + _COLLECT_AFTER_S, grey, regions, 0.0, bool(followed))
        if (self._urgent or is_first) and not followed:
            self._next_sweep_s, self._tilts = time_s + _EVERY_S, cycle(self._sweeps)
        self._urgent = False
        if time_s >= self._next_sweep_s + 2 * _SWEEP_EVERY_S * bool(followed):
            self._next_sweep_s = time_s + _SWEEP_EVERY_S
            self._start(time_s + _EVERY_S, grey, whole, next(self._tilts), bool(followed))
        return [hit for hit in found if not any(hit.pose.overlaps(pose) for pose in followed)]

    def _cells(self, grey: Array) -> Array:
        self._latest = shrink(grey, 1 / self._cell_px)
        return self._latest

    def _is_cut(self, grey: Array) -> bool:
        previous, cells = self._latest, self._cells(grey)
        return bool(cv2.countNonZero(_changed(cells, previous)) > _CUT_SHARE * cells.size)

    def _start(
        self, due_s: float, grey: Array, regions: list[_Region], tilt: float, quick: bool
    ) -> None:
        if regions:
            self._running.append(
                (due_s, self._searcher.submit(self._detect, grey, regions, tilt, quick))
            )

    def _regions(self, grey: Array, time_s: float, followed: Sequence[Pose]) -> list[_Region]:
        """What has changed since it was last searched, in pixels. It then counts as searched."""
        cells, bodies_are_due = self._cells(grey), self._suspects or time_s >= self._next_body_s
        changed = _changed(cells, self._searched)
        for poses, value, scale in ((self._suspects, 1, 1.3), (followed, 0, 1.0)):
            for pose in poses:
                small = Pose(pose.centre / self._cell_px, pose.axis * scale / self._cell_px)
                x, y, width, height = small.box(changed.shape)
                changed[y : y + height, x : x + width] = value
        self._suspects = []
        for area in self._scene.ignore:  # or a television would keep the detector busy
            x, y, width, height = (int(side / self._cell_px) for side in area)
            changed[y : y + height, x : x + width] = 0
        # Thin changes are the moving edges of things that were there already.
        solid = cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        grown = cv2.dilate(solid, np.ones((2 * _MARGIN_CELLS + 1,) * 2, np.uint8))
        regions = []
        for x, y, width, height in cv2.connectedComponentsWithStats(grown)[2][1:, :4].tolist():
            region = np.s_[y : y + height, x : x + width]
            x, y, width, height = (round(n * self._cell_px) for n in (x, y, width, height))
            margin_px = _MARGIN_CELLS * self._cell_px
            nearer = [
                _IN_FRONT * pose.width
                for pose in followed
                if y + margin_px > pose.centre.imag - pose.width / 2
                and abs(x + width / 2 - pose.centre.real) + width / 2 - margin_px
                < _REACH * pose.width
            ]
            if nearer:
                if not bodies_are_due:
                    continue
                self._next_body_s = time_s + _BODY_EVERY_S
            self._searched[region] = cells[region]
            regions.append(_Region((x, y, width, height), max([self._min_face_px, *nearer])))
        return regions

    def _detect(
        self, grey: Array, regions: list[_Region], tilt: float = 0.0, quick: bool = False
    ) -> list[Detection]:
        return [
            replace(hit, pose=Pose(hit.pose.centre + complex(x, y), hit.pose.axis))
            for (x, y, width, height), smallest_px in regions
            for hit in self._detector.detect(
                grey[y : y + height, x : x + width], smallest_px, tilt, quick
            )
        ]


def _changed(cells: Array, before: Array) -> Array:
    allowed = cv2.convertScaleAbs(before, alpha=_CHANGE, beta=3)
    return np.asarray(cv2.absdiff(cells, before) > allowed).view(np.uint8)
