"""The numbers behind the classic eigenface studies, for crops of any one size."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.spatial.distance import cdist

from cascades.arrays import Array
from live_recog.eigenfaces.basis import Basis, unit


def as_rows(crops: Array | Sequence[Array]) -> Array:
    """(n, height, width) crops as (n, d) float32 rows, with their values unchanged."""
    return np.asarray(crops, np.float32).reshape(len(crops), -1)


def singular_share(basis: Basis) -> Array:
    """(k,) the cumulative share of the singular values. It is often miscalled variance."""
    return np.asarray(np.cumsum(basis.spread, dtype=float) / basis.spread.sum(dtype=float))


def variance_share(basis: Basis) -> Array:
    """(k,) the cumulative share of the variance: of the squared singular values."""
    variances = basis.spread.astype(float) ** 2
    return np.asarray(np.cumsum(variances) / variances.sum())


def rank_reaching(cumulative: Array, share: float) -> int:
    """How many components it takes for a cumulative share to reach `share`."""
    return min(int(np.searchsorted(cumulative, share)) + 1, len(cumulative))


def rebuilt_at(basis: Basis, row: Array, ranks: Iterable[int]) -> Array:
    """(len(ranks), d): one (d,) face from that many eigenfaces."""
    coefficients = basis.project(row)
    return np.array([basis.rebuild(coefficients[:rank]) for rank in ranks])


def rms_error(basis: Basis, rows: Array, rank: int | None = None) -> Array:
    """The distance from face space, as the typical error of one pixel."""
    return np.asarray(basis.distance(rows, rank) / np.sqrt(rows.shape[-1]))


def person_means(rows: Array, people: Array) -> Array:
    """(people, d), in the order of `np.unique(people)`."""
    return np.array([rows[people == person].mean(axis=0) for person in np.unique(people)])


def correlations(rows: Array) -> Array:
    """(n, n) Pearson correlations between rows. A flat row correlates with nothing."""
    centred = unit(rows - rows.mean(axis=1, keepdims=True))
    return np.asarray(centred @ centred.T)


def nearest_neighbours(known: Array, people: Array, queries: Array, k: int = 1) -> Array:
    """The person with the most of each query's `k` nearest rows. A tie goes to the nearer."""
    distances, order = cdist(queries, known), []
    for _ in range(min(k, len(known))):  # much quicker than sorting every row, since k is small
        order.append(distances.argmin(axis=1))
        distances[np.arange(len(queries)), order[-1]] = np.inf
    nearest = people[np.transpose(order)]
    votes = (nearest[:, :, None] == nearest[:, None, :]).sum(axis=2)
    return np.asarray(nearest[np.arange(len(queries)), votes.argmax(axis=1)])


def neighbour_share(places: Array, groups: Array) -> float:
    """The share of (n, k) places whose nearest other place is in their own group.

    Where several are equally near, as on a grid, each counts for its part.
    """
    distances = cdist(places, places)
    np.fill_diagonal(distances, np.inf)
    nearest = distances == distances.min(axis=1, keepdims=True)
    return float(np.mean((nearest & (groups[:, None] == groups)).sum(axis=1) / nearest.sum(axis=1)))


def accuracy_by_rank(
    basis: Basis,
    known: tuple[Array, Array],
    tested: tuple[Array, Array],
    ranks: Iterable[int],
    k: int = 1,
    whiten: bool = False,
) -> Array:
    """The share of `tested` that is identified at each rank. Both pairs are (rows, people)."""
    scale = basis.spread if whiten else 1
    gallery, queries = basis.project(known[0]) / scale, basis.project(tested[0]) / scale
    guesses = (nearest_neighbours(gallery[:, :r], known[1], queries[:, :r], k) for r in ranks)
    return np.array([np.mean(guess == tested[1]) for guess in guesses])


def confusion_matrix(truth: Array, guesses: Array, people: int) -> Array:
    """(people, people) counts: rows are who it was, and columns who it was taken for."""
    return np.bincount(truth * people + guesses, minlength=people**2).reshape(people, people)


def face_threshold(face_errors: Array, kept: float = 0.99) -> float:
    """The error below which that share of faces falls."""
    return float(np.quantile(face_errors, kept))
