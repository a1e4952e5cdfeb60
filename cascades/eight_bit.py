"""Large matrices held as 8-bit rows with a scale each.

Multiplying one face by a large matrix takes as long as reading the matrix from memory, so a
quarter of the bytes is several times faster.
"""

import numkong
import numpy as np

from cascades.arrays import Array

_MOST = 127
_CHUNK_VALUES = 200_000  # are rounded at a time, so that a large matrix needs no copy


def eight_bit_rows(matrix: Array) -> tuple[Array, Array]:
    """int8 values, and the float32 scale of each row, with its last axis kept."""
    largest = np.maximum(matrix.max(axis=-1, keepdims=True), -matrix.min(axis=-1, keepdims=True))
    scale = np.maximum(largest, 1e-30, dtype=np.float32) / _MOST
    scaled = matrix / scale
    return np.rint(scaled, out=scaled).astype(np.int8), scale


class EightBit:
    """Shipped weights lose nothing by this, since they are stored the same way."""

    def __init__(self, matrix: Array) -> None:
        chunks = np.array_split(matrix, matrix.size // _CHUNK_VALUES + 1)
        values, scales = map(np.concatenate, zip(*map(eight_bit_rows, chunks), strict=True))
        self._values, self._scale = np.ascontiguousarray(values), scales[:, 0]

    def products(self, rows: Array) -> Array:
        """`rows @ matrix.T`, for (n, d) rows. They go in as two bytes a value, so lose little."""
        high, scale = eight_bit_rows(rows)
        low = np.rint((rows / scale - high) * (2 * _MOST)).astype(np.int8)
        both = np.ascontiguousarray(np.concatenate([high, low]))
        sums = np.asarray(numkong.cdist(self._values, both, metric="dot"), np.float32)
        of_high, of_low = sums.T.reshape(2, len(rows), -1)
        return np.ascontiguousarray((of_high + of_low / (2 * _MOST)) * scale * self._scale)
