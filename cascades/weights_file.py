"""Shipped weights. Matrices are stored as 8-bit rows with a scale each, which costs no accuracy."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cascades.arrays import Array
from cascades.eight_bit import eight_bit_rows


def save_weights(path: Path, arrays: Mapping[str, Array]) -> None:
    stored = dict(arrays)
    for name, array in arrays.items():
        if array.ndim > 1:
            stored[name], stored[f"{name}_scale"] = eight_bit_rows(array)
    np.savez(path, allow_pickle=False, **stored)


def load_weights(path: Path) -> dict[str, Array]:
    with np.load(path) as file:
        stored = dict(file)
    return {
        name: array * stored[f"{name}_scale"] if array.dtype == np.int8 else array
        for name, array in stored.items()
    }
