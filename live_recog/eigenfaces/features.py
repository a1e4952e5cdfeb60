"""A portrait as numbers: its texture, which light hardly changes, and its plain pixels.

Texture is Gabor magnitudes (Liu and Wechsler, 2002) and gradient directions on 72x72 views of
the inner face, the whole face and the head. Each map is split into what its two sides share and
how they differ. Cameras, lamps and family likeness mostly change the shared part, so the difference
is rarely matched by a stranger, whatever the conditions.
"""

from functools import cache

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.face import Portrait
from cascades.gradients import DIRECTIONS, direction_maps, even_out, pool
from live_recog.eigenfaces.frontal import facing_front

_VIEW_PX = 72
_INNER, _WHOLE, _HEAD = (0.8, 1.05), (1.15, 1.15), (1.4, 1.4)  # face widths across and down
# (wavelength in pixels, cells across). Fine waves carry the person; coarse ones also the light.
_FINE_BANDS = ((3.0, 16), (4.6, 16), (7.2, 14))
_COARSE_BAND = (11.0, 10)
_WHOLE_FACE_BAND = (4.0, 16)
_GRADIENT_CELLS, _HEAD_GRADIENT_CELLS = 18, 14
_GRADIENT_WEIGHT = 0.6  # brings their variance down to that of the Gabor maps
_ENVELOPE = 0.6  # of a wavelength

_WAVE_MIRROR = -np.arange(DIRECTIONS) % DIRECTIONS
_GRADIENT_MIRROR = (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS
_LOG = np.log(np.arange(256, dtype=np.float32) + 4)

_PATCHES_DOWN, _PATCHES_ACROSS = 4, 4  # of half a face; anything from 4x2 to 8x4 does as well
PATCHES = _PATCHES_DOWN * _PATCHES_ACROSS
_FINE_CELLS = tuple(cells for _, cells in _FINE_BANDS)
_COARSE_CELLS = (_COARSE_BAND[1], _WHOLE_FACE_BAND[1], _GRADIENT_CELLS, _HEAD_GRADIENT_CELLS)
_FINE_SIZE, _COARSE_SIZE = (
    DIRECTIONS // 2 * sum(cells**2 for cells in part) for part in (_FINE_CELLS, _COARSE_CELLS)
)
FINE = slice(0, _FINE_SIZE)
COARSE = slice(FINE.stop, FINE.stop + _COARSE_SIZE)
ASYMMETRY = slice(COARSE.stop, COARSE.stop + _FINE_SIZE)
TEXTURE_SIZE = 2 * COARSE.stop


def texture(portrait: Portrait) -> Array:
    """A float32 vector: the sum of the face's two sides, then their difference.

    `FINE` and `COARSE` select from the sum, and `ASYMMETRY` is the fine part of the difference.
    Each of those is `PATCHES` equal runs, one for each patch of the face.
    """
    portrait = facing_front(portrait)
    # Brow to chin, and narrow enough to leave out the background.
    inner = cv2.LUT(cv2.resize(portrait.crop(84, _INNER[1])[:, 10:74], (_VIEW_PX, _VIEW_PX)), _LOG)
    whole = cv2.LUT(portrait.crop(_VIEW_PX, _WHOLE[0]), _LOG)
    head = cv2.resize(
        portrait.crop(112, _HEAD[0]), (_VIEW_PX, _VIEW_PX), interpolation=cv2.INTER_AREA
    )
    halves = [
        *_waves(inner, *_FINE_BANDS, _COARSE_BAND),
        *_waves(whole, _WHOLE_FACE_BAND),
        _edges(inner, _GRADIENT_CELLS),
        _edges(cv2.LUT(head, _LOG), _HEAD_GRADIENT_CELLS),
    ]
    left, right = np.hstack(halves).take(_patch_order(), axis=1)
    return np.concatenate([left + right, left - right])


def sides(textures: Array) -> Array:
    """(n, size) to (n, 2, size / 2): the picture's left side, and its right side mirrored."""
    total, difference = np.split(textures, 2, axis=1)
    return np.asarray(np.stack([total + difference, total - difference], axis=1) / 2)


def places() -> Array:
    """(2, size / 2): where each entry of the left side is, in face widths from the centre."""
    views = (*[_INNER] * 4, _WHOLE, _INNER, _HEAD)
    maps = [
        (_cell_centres(cells)[:0:-1] - 0.5) * np.array(view)[:, None]
        for cells, view in zip(_FINE_CELLS + _COARSE_CELLS, views, strict=True)
    ]
    return np.hstack(maps)[:, _patch_order()]


def _cell_centres(cells: int) -> Array:
    """(3, entries) of one side of a map: direction, down and across, as shares of the map."""
    return np.asarray((np.indices((DIRECTIONS, cells, cells // 2)).reshape(3, -1) + 0.5) / cells)


def pixels(crops: Array) -> Array:
    """(..., height, width) crops as float32 rows with zero mean and unit variance."""
    rows = crops.reshape(*crops.shape[:-2], crops.shape[-2] * crops.shape[-1]).astype(np.float32)
    rows -= rows.mean(axis=-1, keepdims=True)
    return np.asarray(rows / np.maximum(rows.std(axis=-1, keepdims=True), 1.0))


def _waves(logged: Array, *bands: tuple[float, int]) -> list[Array]:
    detail = _local_contrast(logged, 2.5)
    return [_halves(even_out(_gabor(detail, *band)), _WAVE_MIRROR) for band in bands]


def _edges(logged: Array, cells: int) -> Array:
    maps = even_out(pool(direction_maps(_local_contrast(logged, 4.0)), cells))
    return _halves(maps * _GRADIENT_WEIGHT, _GRADIENT_MIRROR)


@cache
def _patch_order() -> Array:
    """Indices that regroup the fine maps, and then the coarse ones, by place in the face."""
    order = []
    for span, part in ((FINE, _FINE_CELLS), (COARSE, _COARSE_CELLS)):
        _, down, across = np.hstack(list(map(_cell_centres, part)))
        for stripe in np.split(np.lexsort((across, down)), _PATCHES_DOWN):
            order.append(span.start + stripe[np.argsort(across[stripe], kind="stable")])
    return np.concatenate(order)


def _local_contrast(logged: Array, sigma_px: float) -> Array:
    detail = logged - cv2.GaussianBlur(logged, (0, 0), sigma_px)
    strength = cv2.GaussianBlur(np.abs(detail), (0, 0), sigma_px)
    return np.asarray(detail / (strength + (0.3 * cv2.mean(strength)[0] + 1e-5)))


def _gabor(picture: Array, wavelength_px: float, cells: int) -> Array:
    """(8, cells, cells) magnitudes. A round Gabor filter is separable: two matrix products.

    A wave and its mirror image are the sum and the difference of the same two responses.
    """
    down, across = _gabor_filters(wavelength_px, 2 * cells)
    rows = (down @ picture).reshape(*across.shape[:2], -1, _VIEW_PX)
    even, odd = (rows @ across).view(np.complex64)
    waves = np.empty((DIRECTIONS, *even.shape[1:]), np.complex64)
    np.add(even, odd, out=waves[: len(even)])
    np.subtract(even[-2:0:-1], odd[-2:0:-1], out=waves[len(even) :])
    return pool(np.abs(waves), cells)


@cache
def _gabor_filters(wavelength_px: float, samples: int) -> tuple[Array, Array]:
    """From level to upright, with complex numbers as pairs of reals, since the picture is real."""
    offsets = np.arange(_VIEW_PX)[:, None] - ((np.arange(samples) + 0.5) * _VIEW_PX / samples - 0.5)
    envelope = np.exp(-0.5 * (offsets / (_ENVELOPE * wavelength_px)) ** 2)
    envelope = np.where(envelope > 1e-5, envelope, 0) / envelope.sum(axis=0)
    angles = np.arange(DIRECTIONS // 2 + 1)[:, None, None] * np.pi / DIRECTIONS
    down, across = (
        (envelope * np.exp(2j * np.pi * offsets * part / wavelength_px)).astype(np.complex64)
        for part in (np.sin(angles), np.cos(angles))
    )
    rows = np.array([down.real, down.imag]).mT.reshape(-1, _VIEW_PX)
    return rows, np.array([across, 1j * across]).view(np.float32)


def _halves(maps: Array, mirror: Array) -> Array:
    half = maps.shape[2] // 2
    return np.array([maps[:, :, :half], maps[mirror, :, : half - 1 : -1]]).reshape(2, -1)
