"""What moves in a face, beyond what a sheet of paper could do.

A picture that is shifted, tilted or bent differs from its earlier views by a quadratic warp, and by
light and focus. Those are fitted and removed. A blink, a glance or a word is what is left.
"""

from typing import NamedTuple

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.pose import MEAN_LANDMARKS, Pose, cut

_PX, _SPAN = 64, 1.1
_UNIT_PX = _PX / 96  # shifts are given in hundredths of a face's width, near enough
_FORGETTING = 0.2  # the least share that a new view has in the mean of the earlier ones

_PIXELS = np.dstack(np.meshgrid(*[np.arange(_PX, dtype=np.float32)] * 2))
_X, _Y = ((_PIXELS.reshape(-1, 2) - (_PX - 1) / 2) * _SPAN / _PX).T
_INNER = np.flatnonzero(np.hypot(_X / 0.42, (_Y - 0.06) / 0.46) < 1)
_QUADRATIC = np.array([np.ones_like(_X), _X, _Y, _X * _X, _X * _Y, _Y * _Y])
_INNER_QUADRATIC = _QUADRATIC[:, _INNER]
_TO_OTHER_EYE_PX = round((MEAN_LANDMARKS[1] - MEAN_LANDMARKS[0]).real * _PX / _SPAN)


def _around(place: complex, wide: float, tall: float) -> Array:
    distances = np.hypot((_X - place.real) / wide, (_Y - place.imag) / tall)[_INNER]
    weights = np.exp(-0.5 * distances**2)
    return np.asarray(weights / weights.sum(), np.float32)


_EYES_AND_MOUTH = np.array(
    [
        *(_around(eye, 0.07, 0.04) for eye in MEAN_LANDMARKS[:2]),
        _around(MEAN_LANDMARKS[3:].mean(), 0.12, 0.05),
    ]
)


class Leftover(NamedTuple):
    """Sizes, none below zero. The last two only say how far to trust the rest."""

    eye_flow: float
    """The optical flow in the eye that moved less, since a glint or a finger changes only one."""
    eye_shift: float
    """How far both eyes moved the same way."""
    eye_change: float
    """How much both eyes changed in the same way."""
    mouth_shift: float
    noise: float
    blur: float


class Sheet:
    """One face's earlier views, laid over the latest. Their mean would drift if it stayed put."""

    def __init__(self, grey: Array, pose: Pose) -> None:
        self._mean, self._views = _detail(grey, pose), 1
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._flow.setFinestScale(0)
        self._flow.setVariationalRefinementIterations(0)

    def add(self, grey: Array, pose: Pose) -> Leftover:
        view, mean = _detail(grey, pose), self._mean
        flow = self._flow.calc(_as_bytes(view), _as_bytes(mean), None)  # type: ignore[call-overload]
        across, down = _slopes(view)
        edges = _inner(cv2.GaussianBlur(across * across + down * down, (0, 0), 2 * _UNIT_PX))
        warp, unexplained = _fit_warp(flow.reshape(-1, 2)[_INNER], edges)
        places = _PIXELS + (_QUADRATIC.T @ warp).reshape(_PIXELS.shape)
        flat = cv2.remap(mean, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
        self._views += 1
        self._mean = flat + (view - flat) * max(1 / self._views, _FORGETTING)

        rest, slopes, blur = _difference(flat, view)
        shifts, strengths = _local_shifts(rest, slopes)
        eyes, whole = _EYES_AND_MOUTH[:2] * edges, np.zeros(_PX * _PX, np.float32)
        whole[_INNER] = rest
        return Leftover(
            eye_flow=min(eyes @ unexplained / (eyes.sum(axis=1) + 1e-9)),
            eye_shift=max(shifts[0] @ shifts[1], 0) ** 0.5 / _UNIT_PX,
            eye_change=max(_EYES_AND_MOUTH[0] @ (rest * whole[_INNER + _TO_OTHER_EYE_PX]), 0),
            mouth_shift=max(strengths[2], 0),
            noise=float(np.median(np.abs(rest))) ** 2,
            blur=blur,
        )


def _detail(grey: Array, pose: Pose) -> Array:
    """The face, band-passed and at even contrast."""
    crop = np.sqrt(cut(grey, pose, _PX, _SPAN), dtype=np.float32)
    band = cv2.GaussianBlur(crop, (0, 0), _UNIT_PX) - cv2.GaussianBlur(crop, (0, 0), _PX / 20)
    energy = cv2.GaussianBlur(band * band, (0, 0), _PX / 8)
    return np.asarray(band / np.sqrt(energy + 0.2 * energy.mean() + 1e-6))


def _as_bytes(detail: Array) -> Array:
    return np.asarray((128 + 36 * detail).clip(0, 255), np.uint8)


def _inner(picture: Array) -> Array:
    return picture.ravel()[_INNER]


def _slopes(picture: Array) -> list[Array]:
    return [cv2.Sobel(picture, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0)]


def _least_squares(terms: Array, targets: Array, weights: Array | float = 1.0) -> Array:
    """`terms` are rows. A blank picture gives zeros."""
    weighted = terms * weights
    ridge = 1e-4 * np.eye(len(terms), dtype=np.float32)
    return np.linalg.solve(weighted @ terms.T + ridge, weighted @ targets)


def _fit_warp(flow: Array, edges: Array) -> tuple[Array, Array]:
    """The (6, 2) warp that most of the (n, 2) flow follows, and how far each point is from it."""
    weights = edges
    for _ in range(3):
        warp = _least_squares(_INNER_QUADRATIC, flow, weights)
        distances = np.hypot(*(flow - _INNER_QUADRATIC.T @ warp).T) / _UNIT_PX
        weights = edges / (1 + distances**2)
    return warp, distances


def _difference(before: Array, now: Array) -> tuple[Array, Array, float]:
    """The change that no further warp, light or blur explains; the (2, n) slopes; and the blur."""
    between = (before + now) / 2
    slopes = np.array(list(map(_inner, _slopes(between))))
    curves = np.array([_inner(cv2.Sobel(between, -1, dx, 2 - dx)) for dx in range(3)])
    lights = _INNER_QUADRATIC[:3] * _inner(between)
    terms = np.vstack([curves, lights, *(_INNER_QUADRATIC * slope for slope in slopes)])
    change = _inner(now - before)
    amounts = _least_squares(terms, change)
    return change - amounts @ terms, slopes, float(np.mean((amounts[:3] @ curves) ** 2))


def _local_shifts(change: Array, slopes: Array) -> tuple[Array, Array]:
    """Lucas and Kanade's (3, 2) shifts of the eyes and mouth, and how much change each explains."""
    shifts = np.array([_least_squares(slopes, change, part) for part in _EYES_AND_MOUTH])
    return shifts, (shifts * (_EYES_AND_MOUTH @ (slopes * change).T)).sum(axis=1)
