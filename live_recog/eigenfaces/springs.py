"""A similarity map: points in a plane, joined by springs whose rest lengths are their distances."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from cascades.arrays import Array

_STIFFNESS_POWER = 3  # short springs are stiffer, so that neighbours stay together


def relax_springs(points: Array, seed: int = 0, steps: int = 150) -> tuple[Array, Array]:
    """(n, 2) places for (n, k) points, and the springs' energy before each step, from 1.

    This is stress majorisation (de Leeuw, 1977), in which the energy never rises.
    """
    rest = cdist(points, points)
    rest /= max(rest.mean(), 1e-12)
    stiffness = np.maximum(rest, 0.1) ** -_STIFFNESS_POWER * (1 - np.eye(len(rest)))
    solver = np.linalg.pinv(np.diag(stiffness.sum(axis=1)) - stiffness, rcond=1e-10, hermitian=True)
    places = np.random.default_rng(seed).normal(size=(len(rest), 2))
    energies = np.empty(steps)
    for step in range(steps):
        lengths = cdist(places, places)
        energies[step] = np.sum(stiffness * (lengths - rest) ** 2)
        pull = stiffness * rest / np.maximum(lengths, 1e-9)
        places = solver @ (np.diag(pull.sum(axis=1)) - pull) @ places
    return places, energies / max(energies[0], 1e-12)


def snap_to_grid(places: Array, side: int) -> Array:
    """(n, 2) distinct whole cells of a square grid, as near as can be to the scaled places."""
    scaled = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9) * (side - 1)
    cells = np.argwhere(np.ones((side, side)))
    return np.asarray(cells[linear_sum_assignment(cdist(scaled, cells, "sqeuclidean"))[1]])
