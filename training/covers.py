"""Things in front of a face, painted in random shapes and materials: masks, glasses, hats, hair and
hands. Coordinates are in face widths from the face's centre, with the eyes at y = -0.14.
"""

import cmath

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.pose import Pose


def _oval(centre: complex, wide: float, tall: float, squareness: float = 1.0) -> Array:
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    x, y = (
        np.sign(part) * np.abs(part) ** (1 / squareness) for part in (np.cos(turn), np.sin(turn))
    )
    return np.asarray(centre + wide * x + 1j * tall * y)


def _mask(rng: np.random.Generator) -> list[Array]:
    """Or a scarf, or a full beard."""
    top, wide, chin = rng.uniform(-0.06, 0.2), rng.uniform(0.38, 0.58), rng.uniform(0.58, 0.85)
    cheek = top + rng.uniform(-0.06, 0.16)
    right = np.array(
        [
            1j * top,
            0.15 + 0.5j * (top + cheek),
            wide + 1j * cheek,
            0.9 * wide + 0.42j,
            0.2 + 1j * chin,
        ]
    )
    return [np.hstack([right, -right[:0:-1].conj()])]


def _glasses(rng: np.random.Generator) -> list[Array]:
    wide, tall, y = rng.uniform(0.14, 0.21), rng.uniform(0.08, 0.17), rng.uniform(-0.15, -0.09)
    squareness, apart = rng.uniform(1, 2), rng.uniform(0.2, 0.24)
    lenses = [_oval(complex(side * apart, y), wide, tall, squareness) for side in (-1, 1)]
    return [
        *lenses,
        _oval(1j * (y - 0.5 * tall), rng.uniform(0.1, 0.5), rng.uniform(0.01, 0.03), 4),
    ]


def _hat(rng: np.random.Generator) -> list[Array]:
    """Or a fringe across the brow."""
    brim = rng.uniform(-0.32, -0.13)
    return [_oval(1j * (brim - 0.35), rng.uniform(0.5, 0.7), 0.35, rng.uniform(1, 3))]


def _from_one_side(rng: np.random.Generator) -> list[Array]:
    """Hair, a hand or a door's edge, over up to half of the face."""
    depth = rng.uniform(0.25, 0.5)
    outline = _oval(
        depth + rng.uniform(-0.05, 0.25), depth, rng.uniform(0.35, 0.8), rng.uniform(1, 3)
    )
    return [outline * rng.choice([-1, 1]) * cmath.exp(1j * rng.normal(0, 0.6))]


def _blob(rng: np.random.Generator) -> list[Array]:
    outline = _oval(0, *rng.uniform(0.1, 0.3, 2)) * cmath.exp(1j * rng.uniform(0, np.pi))
    return [outline + complex(rng.uniform(-0.35, 0.35), rng.uniform(-0.3, 0.5))]


_SHAPES = (_mask, _mask, _glasses, _glasses, _hat, _from_one_side, _from_one_side, _blob)


def _material(grey: Array, pose: Pose, dark: bool, rng: np.random.Generator) -> Array:
    """Cloth with folds or strands, or some other part of the picture."""
    if not dark and rng.random() < 0.2:
        around = tuple(rng.uniform(0, grey.shape[::-1]))
        matrix = cv2.getRotationMatrix2D(around, rng.uniform(50, 310), rng.uniform(0.8, 2.5))
        return cv2.warpAffine(grey, matrix, grey.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    cells = np.array(grey.shape) / pose.width * np.exp(rng.uniform(np.log(2), np.log(30), 2)) + 2
    folds = rng.standard_normal(cells.astype(int), np.float32)
    folds = cv2.resize(folds, grey.shape[::-1], interpolation=cv2.INTER_CUBIC)
    level = rng.uniform(5, 50) if dark else rng.uniform(15, 235)
    return np.asarray(level * (1 + folds * rng.uniform(0, 0.25)))


def cover(
    grey: Array, pose: Pose, rng: np.random.Generator, worn: int | None = None
) -> tuple[Array, Array]:
    """The covered picture, and the cover's opacity from 0 to 1.

    Faces that are given the same number as `worn` get the same thing, each put on a little askew.
    """
    style = rng if worn is None else np.random.default_rng(worn)
    shape = _SHAPES[style.integers(len(_SHAPES))]
    place = Pose(pose.centre + pose.axis * complex(*rng.normal(0, 0.012, 2)), pose.axis)
    painted = np.zeros_like(grey)
    for outline in shape(style):
        points = place.centre + place.axis * (outline + rng.normal(0, 0.006, len(outline)))
        corners = np.column_stack([points.real, points.imag]).round().astype(np.int32)
        cv2.fillPoly(painted, [corners], (255,))
    opacity = cv2.GaussianBlur(painted / np.float32(255), (0, 0), pose.width * 0.008)
    if shape is _glasses:
        opacity = opacity * np.float32(min(style.uniform(0.6, 1.6), 1))
    material = _material(grey, pose, shape is _glasses, style)
    return (grey + (material - grey.astype("f4")) * opacity).clip(0, 255).astype(np.uint8), opacity
