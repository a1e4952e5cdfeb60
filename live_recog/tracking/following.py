"""Following one face's pixels from frame to frame."""

import cv2
import numpy as np

from cascades.aligner import Aligner
from cascades.arrays import Array
from cascades.face import Face
from cascades.finder import SURE_FIT
from cascades.heads import head_moved_to
from cascades.pose import Pose, cut
from live_recog.tracking.track import UNCHANGED, Motion

# Likenesses of a patch to the last one.
_STILL = 0.94  # the face has not moved by a visible amount
_NEAR = 0.8  # it has moved so little that the aligner's last stage is enough


def patch(grey: Array, pose: Pose) -> Array:
    """The inner face's detail as a unit vector: a cheap check that the same thing is there."""
    small = np.sqrt(cut(grey, pose, 20, 0.8), dtype=np.float32)
    detail = cv2.Laplacian(small, -1, ksize=3).ravel()
    return np.asarray(detail / (float(detail @ detail) ** 0.5 + 1e-6))


def still_there(earlier: Array, grey: Array, pose: Pose) -> bool:
    """Whether what was at a pose is unchanged, but for a small shift. It need not be a face."""
    before = patch(earlier, pose)
    old, new = (cut(each, pose, size, size / 40) for each, size in ((earlier, 32), (grey, 52)))
    x, y = cv2.minMaxLoc(cv2.matchTemplate(new, old, cv2.TM_CCOEFF_NORMED))[3]
    shifted = Pose(pose.centre + pose.axis * complex(x - 10, y - 10) / 40, pose.axis)
    return any(patch(grey, place) @ before > UNCHANGED for place in (pose, shifted))


class Follower:
    def __init__(self, aligner: Aligner, grey: Array, pose: Pose) -> None:
        self._aligner, self._grey, self._pose = aligner, grey, pose
        self._patch = self._observed_patch = patch(grey, pose)
        self._aligned: tuple[Array, float] | None = None

    def follow(self, grey: Array) -> Motion | None:
        """Where the face is in this frame, or None if it has gone."""
        here, before, self._aligned = patch(grey, self._pose), self._patch, None
        earlier, self._grey, same_head = self._grey, grey, True
        if here @ before <= _STILL:
            landmarks, fit = self._aligned = self._align(grey, 3 if here @ before > _NEAR else 1)
            pose = Pose.of(landmarks)
            here = patch(grey, pose)
            if fit < 0 or here @ before <= UNCHANGED:
                head = head_moved_to(earlier, grey, self._pose)
                same_head = head is not None
                if fit < 0:  # side on, or behind a hand
                    if head is None:
                        return None
                    pose, here, self._aligned = head, patch(grey, head), (head.landmarks, fit)
            if min(pose.box(grey.shape)[2:]) < pose.width / 2:
                return None
            self._pose, self._patch = pose, here
        likenesses = float(here @ before), float(here @ self._observed_patch)
        return Motion(self._pose, *likenesses, same_head)

    def face(self, grey: Array) -> Face:
        """The face in the frame that it was last followed to, for an observation."""
        face = Face.at(grey, *(self._aligned or self._align(grey, 3)))
        self._pose = face.pose
        self._patch = self._observed_patch = patch(grey, face.pose)
        return face

    def _align(self, grey: Array, first_stage: int) -> tuple[Array, float]:
        near = self._aligner.align(grey, self._pose, first_stage)
        if near[1] >= SURE_FIT:
            return near
        rough = Pose.of(self._aligner.align(grey, self._pose)[0])
        return max(near, self._aligner.align(grey, rough, 2), key=lambda result: result[1])
