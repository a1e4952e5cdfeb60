"""Principal components: the one eigenspace that the loop, the report and training all use."""

from dataclasses import dataclass

import numpy as np

from cascades.arrays import Array, products


@dataclass(frozen=True, eq=False)
class Basis:
    """`mean` is (d,), `components` (k, d) with orthonormal rows, `spread` (k,) descending.

    `spread` is the standard deviation of the fitted samples along each component.
    """

    mean: Array
    components: Array
    spread: Array

    def project(self, rows: Array, rank: int | None = None) -> Array:
        """(n, d) to (n, rank) coefficients, or (d,) to (rank,)."""
        return products(rows - self.mean, self.components[:rank])

    def rebuild(self, coefficients: Array) -> Array:
        """The inverse of `project`, from as many coefficients as are given."""
        return np.asarray(
            self.mean + products(coefficients, self.components[: coefficients.shape[-1]].T)
        )

    def distance(self, rows: Array, rank: int | None = None) -> Array:
        """Distance from face space: the length of what the first `rank` components miss."""
        return np.asarray(np.linalg.norm(rows - self.rebuild(self.project(rows, rank)), axis=-1))

    def refitted(self, rows: Array, weight: float, rank: int) -> Basis:
        """The basis of `rows` (n, d) pooled with this one, which counts as `weight` samples."""
        total = len(rows) + weight
        mean = (rows.sum(axis=0) + weight * self.mean) / total
        # These few rows have the same scatter about the new mean as all of the old samples had.
        stand_ins = np.vstack([self.components * self.spread[:, None], self.mean - mean])
        return _decompose(mean, np.vstack([rows - mean, stand_ins * weight**0.5]), total, rank)


def fit_basis(rows: Array, rank: int | None = None) -> Basis:
    """The leading components of (n, d) samples. Directions with no variance are left out."""
    rows = rows.astype(np.result_type(rows.dtype, np.float32), copy=False)
    mean = rows.mean(axis=0, dtype=np.float64).astype(rows.dtype)
    return _decompose(mean, rows - mean, len(rows), rank)


def _decompose(mean: Array, centred: Array, count: float, rank: int | None) -> Basis:
    """With fewer samples than pixels this works on the samples' small Gram matrix, as in Turk and
    Pentland, "Eigenfaces for Recognition" (1991).
    """
    wide = centred.shape[0] < centred.shape[1]
    gram = centred @ centred.T if wide else centred.T @ centred
    energies, vectors = np.linalg.eigh(gram)
    energies, vectors = energies[::-1], vectors[:, ::-1]
    # Duplicate photos give zero singular values, whose directions are rounding noise.
    precision = np.finfo(gram.dtype).eps
    floor = energies[0] * precision * 4 + len(centred) * float(mean @ mean) * precision**2
    keep = int(np.count_nonzero(energies[:rank] > floor))
    singular = np.sqrt(energies[:keep])
    components = np.ascontiguousarray(vectors[:, :keep].T)
    if wide:
        components = (components / singular[:, None]) @ centred
    # Each component's largest entry is positive, so that output repeats.
    components *= np.where(components.max(axis=1) < -components.min(axis=1), -1, 1)[:, None]
    return Basis(mean, components, singular / count**0.5)


def unit(rows: Array) -> Array:
    """Each row scaled to length one. A row of zeros stays as it is."""
    return np.asarray(rows / np.sqrt(np.vecdot(rows, rows) + 1e-24)[..., None])
