"""Simulated video of a photo: on a wall, or in a steady hand.

The real prints are all waved about. From those alone, a fit would learn that whatever holds still
is alive.
"""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from cascades.arrays import Array
from cascades.pose import Pose
from training.spoiling import Camera

_SIZE = (400, 300)


def held_picture(
    photo: Array, pose: Pose, frames: int, rng: np.random.Generator
) -> Iterator[Array]:
    """Grey frames, a fifth of a second apart. `pose` is that of the photo's face.

    Each take may also have noise, changing light and focus, and something that passes in front.
    """

    def wander(size: float, columns: int = 1) -> Array:
        path = gaussian_filter1d(rng.normal(size=(frames + 20, columns)), rng.uniform(1, 4), axis=0)
        return np.asarray(size * path[10:-10] / path.std())

    width = np.exp(rng.uniform(np.log(52), np.log(150)))
    scale, middle = width / pose.width, complex(*_SIZE) / 2
    photo = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    square = width * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
    shake = width * rng.choice([0, 0, 0.01, 0.04])
    corners = middle + square + wander(shake, 8).view(complex) + wander(2 * shake, 2).view(complex)
    light = wander(rng.choice([0, 0.03, 0.12]), 3)
    focus = 0.3 + np.abs(wander(rng.choice([0, 0, 0.008]) * width))
    passing = middle + wander(1.2 * width, 2).view(complex)[:, 0] if rng.random() < 0.3 else None
    camera = replace(Camera.poor(rng), scale=1, noise=rng.uniform(0.5, 7))
    x, y = np.meshgrid(*(np.linspace(-2, 2, side, dtype=np.float32) for side in _SIZE))
    shade = int(rng.integers(30, 220))
    for n in range(frames):
        warp = cv2.getPerspectiveTransform(
            _points(scale * pose.centre + square), _points(corners[n])
        )
        view = cv2.warpPerspective(photo, warp, _SIZE, borderValue=(120,))
        if passing is not None:
            centre, axes = (
                (int(passing[n].real), int(passing[n].imag)),
                (int(width / 3), int(width)),
            )
            cv2.ellipse(view, centre, axes, 20, 0, 360, (shade,), -1)
        lit = view * np.exp(light[n, 0] + light[n, 1] * x + light[n, 2] * y).astype(np.float32)
        yield camera.shoot(cv2.GaussianBlur(lit, (0, 0), focus[n, 0]), rng)


def poster(photo: Array, pose: Pose, frames: int, rng: np.random.Generator) -> Iterator[Array]:
    """Grey frames in which nothing changes but the noise, which may be faint or strong."""
    scale = min(rng.uniform(50, 120) / pose.width, 1)
    wall = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    noise = np.exp(rng.uniform(np.log(0.5), np.log(20)))
    camera = Camera(1, rng.uniform(0.3, 1), noise, int(rng.choice([50, 85, 100])))
    return (camera.shoot(wall, rng) for _ in range(frames))


def _points(points: Array) -> Array:
    return np.column_stack([points.real, points.imag]).astype(np.float32)
