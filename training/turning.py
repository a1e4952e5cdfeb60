"""A photo as if its head were turned or tipped, by rotating it on a rough head's shape.

This is face profiling (Zhu, Lei, Liu, Shi and Li, CVPR 2016). The training sets have few profiles.
"""

import math
from functools import cache

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.pose import Pose
from live_recog.eigenfaces.frontal import head_depth, towards_ears

_REACH, _SAMPLES = 1.6, 161  # of the maps, in face widths each way
_STEPS = np.linspace(-_REACH, _REACH, _SAMPLES, dtype=np.float32)


def _moved(x: Array, y: Array, degrees: int, sideways: bool) -> Array:
    """Where points go along the direction of the turn. The backdrop stays where it is."""
    on_head = np.exp(-(np.hypot(x / 0.8, (y + 0.05) / 0.92) ** 6))
    along, angle = x if sideways else y, math.radians(degrees)
    ears = towards_ears(x) * sideways
    throat = ((y - 0.6 + 1.2 * x**2) / 0.08).clip(0, 1) * (1 - ears) * sideways
    nose = np.exp(-((x / 0.07) ** 2) - ((y - 0.06) / np.where(y < 0.06, 0.13, 0.06)) ** 2)
    # In front of the neck's axis.
    depth = head_depth(x, y) + 0.05 * nose - on_head * (0.15 + 0.4 * ears + 0.25 * throat)
    return np.asarray(along + on_head * along * (math.cos(angle) - 1) + depth * math.sin(angle))


@cache
def _sources(degrees: int, sideways: bool) -> Array:
    """For each place in the turned picture, how far along the turn its pixel comes from."""
    along, across = np.meshgrid(_STEPS, _STEPS)
    moved = _moved(*((along, across) if sideways else (across, along)), degrees, sideways)
    sign = 1 if degrees > 0 else -1
    # What has gone behind the nose or the cheek is hidden.
    seen = np.maximum.accumulate(sign * moved[:, ::sign], axis=1)
    rows = [sign * np.interp(sign * _STEPS, row, _STEPS) - _STEPS for row in seen]
    return np.array(rows if sideways else np.transpose(rows), np.float32)


def turn(grey: Array, landmarks: Array, degrees: int, sideways: bool) -> tuple[Array, Array]:
    """To the picture's right or downwards. Returns the picture and its landmarks."""
    pose = Pose.of(landmarks)
    step, corner = pose.axis * (_STEPS[1] - _STEPS[0]), pose.centre - pose.axis * _REACH * (1 + 1j)
    matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    shift = cv2.warpAffine(_sources(degrees, sideways), matrix, grey.shape[::-1])
    direction = pose.axis * (1 if sideways else 1j)
    rows, columns = np.indices(grey.shape, np.float32)
    maps = columns + shift * direction.real, rows + shift * direction.imag
    points = (landmarks - pose.centre) / pose.axis
    along = points.real if sideways else points.imag
    return (
        cv2.remap(grey, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE),
        landmarks + direction * (_moved(points.real, points.imag, degrees, sideways) - along),
    )
