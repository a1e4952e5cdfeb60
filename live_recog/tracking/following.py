"""Following one face's pixels from frame to frame."""

from functools import cached_property

import cv2
import numpy as np

from cascades.aligner import Aligner, stage_features
from cascades.arrays import Array
from cascades.face import Face, turnedness
from cascades.finder import SURE_FIT
from cascades.heads import head_moved_to
from cascades.pose import Pose, cut
from live_recog.eigenfaces.basis import unit
from live_recog.tracking.track import UNCHANGED, Motion

# Likenesses of a patch to the last one.
_STILL = 0.94  # the face has not moved by a visible amount
_NEAR = 0.8  # it has moved so little that the aligner's last stage is enough
# Two people's edges have reached 0.89, in the same dark glasses, and their patches 0.86.
_EDGES_MORE_ALIKE = 0.02


def patch(grey: Array, pose: Pose) -> Array:
    """The inner face's detail as a unit vector: a cheap check that the same thing is there."""
    small = np.sqrt(cut(grey, pose, 20, 0.8), dtype=np.float32)
    detail = cv2.Laplacian(small, -1, ksize=3).ravel()
    return np.asarray(detail / (float(detail @ detail) ** 0.5 + 1e-6))


class View:
    """What is at one place in one frame."""

    def __init__(self, grey: Array, pose: Pose) -> None:
        self.grey, self.pose, self.patch = grey, pose, patch(grey, pose)

    @cached_property
    def edges(self) -> Array:
        """Their directions, as a unit vector. It costs three times as much as the patch."""
        edges = stage_features(self.grey, self.pose, -1)
        return unit(edges - edges.mean())


class Follower:
    _moved: View
    """From when the face last moved. Its pose is where the face is."""
    _observed: View

    def __init__(self, aligner: Aligner, grey: Array, face: Face) -> None:
        self._aligner, self._grey = aligner, grey
        self._observe(View(grey, face.pose), face)
        self._aligned: tuple[Array, float] | None = None

    def follow(self, grey: Array) -> Motion | None:
        """Where the face is in this frame, or None if it has gone."""
        before, self._aligned = self._moved, None
        earlier, self._grey, same_head = self._grey, grey, True
        here = View(grey, before.pose)
        if (likeness := float(here.patch @ before.patch)) <= _STILL:
            landmarks, fit = self._aligned = self._align(grey, 3 if likeness > _NEAR else 1)
            here = View(grey, Pose.of(landmarks))
            if fit < 0 or (likeness := self._likeness(here, before)) <= UNCHANGED:
                head = head_moved_to(earlier, grey, before.pose)
                same_head = head is not None
                if fit < 0:  # side on, or behind a hand
                    if head is None:
                        return None
                    here, self._aligned = View(grey, head), (head.landmarks, fit)
                    likeness = self._likeness(here, before)
            if min(here.pose.box(grey.shape)[2:]) < here.pose.width / 2:
                return None
            self._moved = here
        like_observed = float(here.patch @ self._observed.patch)
        return Motion(here.pose, likeness, like_observed, same_head)

    def face(self, grey: Array) -> Face:
        """The face in the frame that it was last followed to, for an observation."""
        face = Face.at(grey, *(self._aligned or self._align(grey, 3)))
        self._observe(self._moved if self._aligned else View(grey, face.pose), face)
        return face

    def _observe(self, view: View, face: Face) -> None:
        self._moved = self._observed = view
        self._is_turned = turnedness(face.portrait.turn) > 1

    def _likeness(self, one: View, other: View) -> float:
        """Above `UNCHANGED`, both show one face.

        A passing hand's outline can swamp a patch, but counts for little among the edges. A turned
        head is not given that second chance: it changes fast, and each step of it must be seen.
        """
        of_patches = float(one.patch @ other.patch)
        if of_patches > UNCHANGED or self._is_turned:
            return of_patches
        return max(of_patches, float(one.edges @ other.edges) - _EDGES_MORE_ALIKE)

    def _align(self, grey: Array, first_stage: int) -> tuple[Array, float]:
        near = self._aligner.align(grey, self._moved.pose, first_stage)
        if near[1] >= SURE_FIT:
            return near
        rough = Pose.of(self._aligner.align(grey, self._moved.pose)[0])
        return max(near, self._aligner.align(grey, rough, 2), key=lambda result: result[1])
