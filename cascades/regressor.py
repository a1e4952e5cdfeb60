"""Regression with one hidden layer, for the aligner and for finding what covers a face."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from cascades.arrays import Array, products


@dataclass(frozen=True, eq=False)
class Regressor:
    first: Array
    """(rows, inputs). The last rows are rectified units. Any before them, one for each output, are
    added to the outputs as they are."""
    biases: Array
    """(rows,)"""
    second: Array
    """(outputs, units)"""
    offsets: Array
    """(outputs,)"""

    def __call__(self, inputs: Array) -> Array:
        """(..., inputs) to (..., outputs)."""
        sums, direct = (
            products(inputs, self.first) + self.biases,
            len(self.first) - self.second.shape[1],
        )
        outputs: Array = np.maximum(sums[..., direct:], 0) @ self.second.T + self.offsets
        return outputs + sums[..., :direct] if direct else outputs

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}_{field}": np.asarray(array, "f4") for field, array in vars(self).items()}

    @classmethod
    def among(cls, arrays: Mapping[str, Array], name: str) -> Regressor:
        return cls(*(arrays[f"{name}_{field.name}"] for field in fields(cls)))
