"""Gradient-direction maps: how much edge points each way in each cell of a crop."""

from functools import cache

import cv2
import numpy as np

from cascades.arrays import Array

DIRECTIONS = 8
_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
# A gradient counts towards a direction by cos(angle between them) - 0.6, where that is positive.
_TUNING = np.stack([np.cos(_ANGLES), np.sin(_ANGLES), np.full(DIRECTIONS, -0.6)], 1).astype("f4")


@cache
def pooling(size: int, cells: int, sigma_cells: float) -> Array:
    """A (cells, size) matrix whose rows are Gaussian averages around each cell's centre."""
    step = size / cells
    centres = (np.arange(cells) + 0.5) * step - 0.5
    weights = np.exp(-0.5 * ((np.arange(size) - centres[:, None]) / (sigma_cells * step)) ** 2)
    weights[weights < 1e-4] = 0
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def pool(maps: Array, cells: int, sigma_cells: float = 0.5) -> Array:
    """Average (channels, size, size) maps down to (channels, cells, cells)."""
    channels, size, _ = maps.shape
    weights = pooling(size, cells, sigma_cells)
    across = maps.reshape(-1, size) @ weights.T
    return np.asarray(weights @ across.reshape(channels, size, cells))


def even_out(maps: Array, floor: float = 0.1) -> Array:
    """Divide (channels, cells, cells) maps by the energy nearby, and take the square root.

    This removes local contrast, which is mostly light. `floor`, a share of the mean energy,
    keeps the noise in flat areas from being blown up.
    """
    blur = pooling(maps.shape[1], maps.shape[1], 1.0)
    energy = blur @ np.add.reduce(maps) @ blur.T
    energy += floor * cv2.mean(energy)[0] + 1e-5
    return np.asarray(np.sqrt(maps * (len(maps) / energy)))


def direction_maps(picture: Array) -> Array:
    """(8, size, size) float32 edge strength by direction, for a square float32 picture."""
    across, down, strength = parts = np.zeros((3, *picture.shape), np.float32)
    flat = picture.ravel()
    np.subtract(flat[2:], flat[:-2], out=across.ravel()[1:-1])
    across[:, :: len(picture) - 1] = 0  # the first and last columns, where the rows wrapped round
    np.subtract(picture[2:], picture[:-2], out=down[1:-1])
    # Not cv2.magnitude, whose rounding depends on where in memory its arrays lie.
    np.sqrt(across * across + down * down, out=strength)
    maps = _TUNING @ parts.reshape(3, -1)
    cv2.threshold(maps, 0, 0, cv2.THRESH_TOZERO, maps)  # ten times faster than np.maximum
    return np.asarray(maps.reshape(DIRECTIONS, *picture.shape))
