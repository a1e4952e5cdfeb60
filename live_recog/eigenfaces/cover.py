"""Leaving out what is covered, and filling it in.

A regression reads from each side's texture which of its cells are behind something. A patch's own
distance from its eigenspace tells that too, but also takes side light and blur for a cover. Where
one side is covered, the other stands in for it. Where both are, the patch counts for less.
"""

from functools import cache

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.regressor import Regressor
from live_recog.eigenfaces.basis import Basis
from live_recog.eigenfaces.features import FINE, places, sides

CELLS, SPAN = 12, 1.2
"""A cover map's cells across, and its width in face widths. It is held as (2, CELLS² / 2): the
picture's left half, then its right half mirrored."""

_SURE = 0.5  # the chance of a cover, above which a place is filled in
_PIXEL_NOISE = 0.3  # the variance of what eigenfaces miss, in a crop of unit variance


def find_cover(finder: Regressor, centred: Array) -> Array:
    """(n, texture size) to (n, 2, cells): the chance that each cell is covered."""
    halves = sides(centred)
    odds = finder(halves.reshape(-1, halves.shape[-1])).reshape(len(centred), 2, -1)
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


def without_cover(centred: Array, cover: Array) -> tuple[Array, Array]:
    """Centred textures as far as the end of `ASYMMETRY`, with what is covered at the mean, and how
    visible each entry is, from 0 to 1.
    """
    left, right = (1 - cover).swapaxes(0, 1)
    either, both = np.maximum(left, right), np.minimum(left, right)
    lean = either * (left - right) / (left + right + 1e-6)
    either, lean = (each.take(entry_cells(), axis=1) for each in (either, lean))
    both = both.take(entry_cells()[FINE], axis=1)
    shared, difference = np.split(centred, 2, axis=1)
    kept = np.hstack([shared * either + difference * lean, difference[:, FINE] * both])
    return kept, np.hstack([either, both])


def as_halves(square: Array) -> Array:
    """A (CELLS, CELLS) map as a cover map."""
    return np.array([square, square[:, ::-1]])[:, :, : CELLS // 2].reshape(2, -1)


def covered_pixels(cover: Array, crop_px: int) -> Array:
    """(crop_px, crop_px) true or false, over a crop one face wide."""
    left, right = cover.astype(np.float32).reshape(2, CELLS, -1)
    margin = round(CELLS * (1 - 1 / SPAN) / 2)
    inner = np.hstack([left, right[:, ::-1]])[margin:-margin, margin:-margin]
    return np.asarray(cv2.resize(inner, (crop_px, crop_px)) > _SURE)


def filled_in(crop: Array, covered: Array, eigenfaces: Basis) -> Array:
    """The crop, with its covered pixels taken from the likeliest face that fits all the others
    (Everson and Sirovich, "Karhunen-Loève procedure for gappy data", 1995).
    """
    seen = ~covered.ravel()
    if seen.all() or not seen.any():
        return crop
    grey = crop.ravel()[seen].astype(np.float32)
    mean = eigenfaces.mean
    gain = max(float(grey.std()), 1.0) / max(float(np.sqrt(_variance(eigenfaces, seen))), 1e-6)
    level = grey.mean() - gain * mean[seen].mean()
    shown = eigenfaces.components[:, seen]
    # Neighbouring pixels repeat each other's noise, so a face has far fewer samples than pixels.
    prior = np.diag(_PIXEL_NOISE * len(mean) / len(shown) / eigenfaces.spread**2)
    weights = np.linalg.solve(shown @ shown.T + prior, shown @ ((grey - level) / gain - mean[seen]))
    likeliest = (eigenfaces.rebuild(weights) * gain + level).clip(0, 255).reshape(crop.shape)
    return np.where(covered, likeliest, crop).astype(np.uint8)


def _variance(eigenfaces: Basis, seen: Array) -> float:
    """That a typical face has over these pixels."""
    own = np.mean(eigenfaces.spread**2 @ eigenfaces.components[:, seen] ** 2)
    return float(eigenfaces.mean[seen].var() + own)


@cache
def entry_cells() -> Array:
    """The cell that each entry of one side's texture lies in."""
    across, down = ((places() / SPAN + 0.5) * CELLS).astype(int).clip(0, CELLS - 1)
    return np.asarray(down * (CELLS // 2) + across)
