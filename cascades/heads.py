"""Whether a head is the one that was there a frame ago. A turn changes all of a face, but leaves
the hair, the outline and the shoulders much as they were.
"""

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.pose import Pose, cut

# A quick turn at 12 frames a second gives 0.72 or more. Of cuts between two people in one chair,
# fewer than 1% pass, so this is never the only evidence for a name.
_SAME_HEAD = 0.7
_PX_A_FACE, _VIEW_PX, _MOST_SHIFT_PX = 16, 40, 6


def head_moved_to(earlier: Array, grey: Array, pose: Pose) -> Pose | None:
    """Where the head that was at `pose` in the earlier picture is now, unless it has gone."""
    before, now = (_outlines(each, pose) for each in (earlier, grey))
    inner = before[_MOST_SHIFT_PX:-_MOST_SHIFT_PX, _MOST_SHIFT_PX:-_MOST_SHIFT_PX]
    _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(now, inner, cv2.TM_CCOEFF_NORMED))
    shift = complex(x - _MOST_SHIFT_PX, y - _MOST_SHIFT_PX) / _PX_A_FACE
    return Pose(pose.centre + pose.axis * shift, pose.axis) if likeness > _SAME_HEAD else None


def _outlines(grey: Array, pose: Pose) -> Array:
    view = np.sqrt(cut(grey, pose, _VIEW_PX, _VIEW_PX / _PX_A_FACE), dtype=np.float32)
    return np.asarray(view - cv2.GaussianBlur(view, (0, 0), 3))
