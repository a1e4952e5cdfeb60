"""The array type that all three packages pass around. Docstrings give shapes and element types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def products(rows: Array, weights: Array) -> Array:
    """`rows @ weights.T`. That first copies the weights, which costs more than a few rows do."""
    return np.asarray(np.matvec(weights, rows) if len(rows) <= 4 else rows @ weights.T)
