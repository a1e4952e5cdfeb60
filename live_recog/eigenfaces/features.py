"""A portrait as numbers: its texture, which light hardly changes, and its plain pixels.

Texture is Gabor magnitudes (Liu and Wechsler, 2002) and gradient directions on 72x72 views of
the inner face and of the head. Each map is split into what its two sides share and how they
differ. Cameras, lamps and family likeness mostly change the shared part, so the difference is
rarely matched by a stranger, whatever the conditions.
"""

from functools import cache

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.face import Portrait
from cascades.gradients import DIRECTIONS, direction_maps, even_out, pool

_VIEW_PX = 72
# (wavelength in pixels, cells across). Fine waves carry the person; coarse ones also the light.
_FINE_BANDS = ((3.0, 16), (4.6, 16), (7.2, 14))
_COARSE_BAND = (11.0, 10)
_HEAD_BAND = (6.0, 12)
_GRADIENT_CELLS = 18
_GRADIENT_WEIGHT = 0.6  # brings their variance down to that of the Gabor maps
_ENVELOPE = 0.6  # of a wavelength

_WAVE_MIRROR = -np.arange(DIRECTIONS) % DIRECTIONS
_SHARED_DOWN = np.minimum(np.arange(DIRECTIONS), _WAVE_MIRROR)  # mirrored waves differ only across
_GRADIENT_MIRROR = (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS
_LOG = np.log(np.arange(256, dtype=np.float32) + 4)

_FINE_SIZE = DIRECTIONS // 2 * sum(cells**2 for _, cells in _FINE_BANDS)
_COARSE_SIZE = DIRECTIONS // 2 * (_COARSE_BAND[1] ** 2 + _HEAD_BAND[1] ** 2 + _GRADIENT_CELLS**2)
FINE = slice(0, _FINE_SIZE)
COARSE = slice(FINE.stop, FINE.stop + _COARSE_SIZE)
ASYMMETRY = slice(COARSE.stop, COARSE.stop + _FINE_SIZE)


def texture(portrait: Portrait) -> Array:
    """A float32 vector in three parts, which `FINE`, `COARSE` and `ASYMMETRY` select."""
    # Brow to chin, and narrow enough to leave out the background.
    view = cv2.resize(portrait.crop(84, 1.05)[:, 10:74], (_VIEW_PX, _VIEW_PX))
    logged = cv2.LUT(view, _LOG)
    detail = _local_contrast(logged, 2.5)
    bands = (*_FINE_BANDS, _COARSE_BAND)
    halves = [_halves(even_out(_gabor(detail, *band)), _WAVE_MIRROR) for band in bands]
    head = cv2.resize(portrait.crop(112, 1.4), (_VIEW_PX, _VIEW_PX), interpolation=cv2.INTER_AREA)
    outline = _gabor(_local_contrast(cv2.LUT(head, _LOG), 2.5), *_HEAD_BAND)
    halves.append(_halves(even_out(outline), _WAVE_MIRROR))
    edges = even_out(pool(direction_maps(_local_contrast(logged, 4.0)), _GRADIENT_CELLS))
    halves.append(_halves(edges * _GRADIENT_WEIGHT, _GRADIENT_MIRROR))
    left, right = np.hstack(halves)
    return np.concatenate([left + right, left[FINE] - right[FINE]])


def pixels(crops: Array) -> Array:
    """(..., height, width) crops as float32 rows with zero mean and unit variance."""
    rows = crops.reshape(*crops.shape[:-2], crops.shape[-2] * crops.shape[-1]).astype(np.float32)
    rows -= rows.mean(axis=-1, keepdims=True)
    return np.asarray(rows / np.maximum(rows.std(axis=-1, keepdims=True), 1.0))


def _local_contrast(logged: Array, sigma_px: float) -> Array:
    detail = logged - cv2.GaussianBlur(logged, (0, 0), sigma_px)
    strength = cv2.GaussianBlur(np.abs(detail), (0, 0), sigma_px)
    return np.asarray(detail / (strength + (0.3 * cv2.mean(strength)[0] + 1e-5)))


def _gabor(picture: Array, wavelength_px: float, cells: int) -> Array:
    """(8, cells, cells) magnitudes. A round Gabor filter is separable: two matrix products."""
    down, across = _gabor_filters(wavelength_px, 2 * cells)
    columns = (picture.T @ down).view(np.complex64).reshape(_VIEW_PX, -1, 2 * cells)
    return pool(np.abs(columns.transpose(1, 2, 0)[_SHARED_DOWN] @ across), cells)


@cache
def _gabor_filters(wavelength_px: float, samples: int) -> tuple[Array, Array]:
    offsets = np.arange(_VIEW_PX)[:, None] - ((np.arange(samples) + 0.5) * _VIEW_PX / samples - 0.5)
    envelope = np.exp(-0.5 * (offsets / (_ENVELOPE * wavelength_px)) ** 2)
    envelope = np.where(envelope > 1e-5, envelope, 0) / envelope.sum(axis=0)
    angles = np.arange(DIRECTIONS)[:, None, None] * np.pi / DIRECTIONS
    down, across = (
        (envelope * np.exp(2j * np.pi * offsets * part / wavelength_px)).astype(np.complex64)
        for part in (np.sin(angles), np.cos(angles))
    )
    # Held as pairs of reals, because the picture is real and that product is half the work.
    return np.hstack(list(down[: DIRECTIONS // 2 + 1])).view(np.float32), across


def _halves(maps: Array, mirror: Array) -> Array:
    half = maps.shape[2] // 2
    return np.array([maps[:, :, :half], maps[mirror, :, : half - 1 : -1]]).reshape(2, -1)
