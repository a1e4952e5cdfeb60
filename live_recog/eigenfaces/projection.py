"""One part of the texture into its eigenspace, patch by patch and then as a whole.

Each patch of the face has its own small eigenspace, as in the modular eigenspaces of Pentland,
Moghaddam and Starner (1994). Patches count equally, so a grin spoils only its own, unless
they are covered.
Their coefficients are then whitened together by how one person's photos differ (Moghaddam, Jebara
and Pentland, 2000). Two small steps keep more directions than one matrix of the same size could.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cascades.arrays import Array
from cascades.eight_bit import EightBit
from live_recog.eigenfaces.basis import unit


@dataclass(frozen=True, eq=False)
class Projection:
    patches: Array
    """(patches, k, d / patches)"""
    mean: Array
    """(patches * k,), of `patch_coefficients`."""
    whole: Array
    """(rank, patches * k)"""

    def project(self, centred: Array, visible: Array) -> Array:
        """(n, d) to (n, rank) unit rows. `visible` is (n, patches), from 0 to 1."""
        coefficients = patch_coefficients(centred, visible, self.patches) - self.mean
        return unit(self._whole.products(coefficients))

    @cached_property
    def _whole(self) -> EightBit:
        return EightBit(self.whole)

    def shares(self, centred: Array, visible: Array, weights: Array) -> Array:
        """For one (d,) face, each entry's share of `project(...) @ weights`."""
        count, _, size = self.patches.shape
        entries = centred.reshape(count, size)
        unscaled = self.whole @ (
            patch_coefficients(centred, visible[None], self.patches)[0] - self.mean
        )
        of_patches = weights @ self.whole / np.linalg.norm(unscaled)
        offsets = (of_patches * self.mean).reshape(count, -1).sum(axis=1) / size
        gains = visible / np.linalg.norm(np.matvec(self.patches, entries), axis=1).clip(1e-12)
        of_entries = np.vecmat(of_patches.reshape(count, -1), self.patches)
        return np.ravel(of_entries * entries * gains[:, None] - offsets[:, None])


def patch_coefficients(centred: Array, visible: Array, patches: Array) -> Array:
    """(n, d) to (n, patches * k), with each patch's k as long as the patch is visible."""
    count, rank, size = patches.shape
    coefficients = centred.reshape(-1, count, size).swapaxes(0, 1) @ patches.mT
    return np.reshape(unit(coefficients).swapaxes(0, 1) * visible[:, :, None], (-1, count * rank))
