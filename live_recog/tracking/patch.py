"""A cheap check of whether the same thing is still in the same place."""

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.pose import Pose, cut

UNCHANGED = 0.9
"""Patches whose dot product is above this show one face. No two people's have passed 0.86."""


def patch(grey: Array, pose: Pose) -> Array:
    """The inner face's detail as a unit vector."""
    small = np.sqrt(cut(grey, pose, 20, 0.8), dtype=np.float32)
    detail = cv2.Laplacian(small, -1, ksize=3).ravel()
    return np.asarray(detail / (float(detail @ detail) ** 0.5 + 1e-6))
