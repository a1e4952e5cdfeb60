"""A similarity map: points in a plane, joined by springs that are short between neighbours."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from cascades.arrays import Array


def rest_lengths(points: Array) -> Array:
    """(n, n) for (n, k) points: r, where one of the two is the other's r-th nearest neighbour.

    Distances will not do. In many dimensions they are all nearly equal, and springs of one length
    settle into a disc in any order. Ranks keep the order of the distances and spread them out.
    """
    centred = points - points.mean(axis=0, dtype=float)
    products = centred @ centred.T
    # Each row is the squared distances less a constant, which does not change their order.
    remoteness = products.diagonal() - 2 * products
    np.fill_diagonal(remoteness, -np.inf)
    ranks = remoteness.argsort(axis=1, kind="stable").argsort(axis=1)
    return np.asarray(np.minimum(ranks, ranks.T), float)


def relax_springs(points: Array, seed: int = 0, steps: int = 150) -> tuple[Array, Array]:
    """(n, 2) places for (n, k) points, and the springs' energy before each step, from 1.

    This is stress majorisation (de Leeuw, 1977), in which the energy never rises. Stiffness is
    the inverse square of length (Kamada and Kawai, 1989), so that neighbours stay together.
    """
    rest = rest_lengths(points)
    rest /= max(rest.mean(), 1e-12)
    stiffness = np.divide(1, rest**2, out=np.zeros_like(rest), where=rest > 0)
    solver = np.linalg.pinv(np.diag(stiffness.sum(axis=1)) - stiffness, rcond=1e-10, hermitian=True)
    places = np.random.default_rng(seed).normal(size=(len(rest), 2))
    energies = np.empty(steps)
    for step in range(steps):
        lengths = cdist(places, places)
        energies[step] = np.sum(stiffness * (lengths - rest) ** 2)
        pull = stiffness * rest / np.maximum(lengths, 1e-9)
        places = solver @ (pull.sum(axis=1)[:, None] * places - pull @ places)
    return places, energies / max(energies[0], 1e-12)


def snap_to_grid(places: Array, side: int) -> Array:
    """(n, 2) distinct whole cells of a square grid, as near as can be to the scaled places."""
    scaled = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9) * (side - 1)
    cells = np.argwhere(np.ones((side, side)))
    return np.asarray(cells[linear_sum_assignment(cdist(scaled, cells, "sqeuclidean"))[1]])
