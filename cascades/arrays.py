"""The array type that all three packages pass around. Docstrings give shapes and element types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def products(rows: Array, weights: Array) -> Array:
    """`rows @ weights.T`. That first copies the weights, which costs more than a few rows do."""
    return np.asarray(np.matvec(weights, rows) if len(rows) <= 4 else rows @ weights.T)


def linked_groups(links: Array) -> Array:
    """(n,) numbers from 0, shared by rows that a chain of (n, n) `links` joins either way.

    SciPy has this too, but importing it takes as long as enrolling one person does.
    """
    links, groups = links | links.T, np.full(len(links), -1)
    for start in range(len(links)):
        reached, number = np.array([start]), groups.max() + 1
        while len(reached := reached[groups[reached] < 0]):
            groups[reached] = number
            reached = np.flatnonzero(links[reached].any(axis=0))
    return groups
