"""One template a person, fitted against everyone else and against faces in general.

The snapshots' scatter is added to the background's. A person's template is their mean code,
whitened in the eigenbasis of that sum, so directions that the whole gallery shares (its camera,
its room) count for little. That is ridge regression, and one linear solve finds it.
"""

from dataclasses import dataclass

import numpy as np

from cascades.arrays import Array
from live_recog.eigenfaces.background import CHANNELS, Background

# The background counts as this many snapshots, plus an even floor. Flat from 10 to 100.
_BACKGROUND_WEIGHT = 20.0
_FLOOR = 3.0
# Two snapshots whose asymmetry is this opposed are mirror images, as selfies often are.
_MIRRORED_BELOW = -0.1
_CHUNK_ROWS = 2048


@dataclass(frozen=True, eq=False)
class Templates:
    """Row i of every array is person i."""

    weights: dict[str, Array]
    """For each part, (people, k). Over faces in general, scores have mean 0 and spread 1."""
    means: Array
    """(people, code_size) float16 mean codes."""
    counts: Array
    """(people,) snapshots."""


def fit_templates(codes: Array, counts: Array, background: Background) -> Templates:
    """`codes` is (n, code_size), grouped by person; person i has `counts[i]` rows."""
    means = np.empty((len(counts), codes.shape[1]), np.float16)
    asymmetry = background.parts["asymmetry"]
    for person, end in enumerate(np.cumsum(counts)):
        own = codes[end - counts[person] : end].astype(np.float32)
        own[own[:, asymmetry] @ own[0, asymmetry] < _MIRRORED_BELOW, asymmetry] *= -1
        means[person] = own.mean(axis=0)
    spans = {name: background.parts[name] for name in CHANNELS}
    weights = {
        name: _ridge(codes[:, span], means[:, span], background.variances[span])
        for name, span in spans.items()
    }
    return Templates(weights, means, np.asarray(counts))


def _ridge(rows: Array, means: Array, variances: Array) -> Array:
    prior = _BACKGROUND_WEIGHT * (variances + _FLOOR / len(variances))
    targets = means.astype(np.float32)
    weights: Array
    if len(rows) < len(prior):
        # Few snapshots: solve in their own small space (the Woodbury identity).
        rows = rows.astype(np.float32)
        scaled = rows / prior
        gram = scaled @ rows.T + np.eye(len(rows), dtype=np.float32)
        weights = targets / prior - np.linalg.solve(gram, scaled @ targets.T).T @ scaled
    else:
        scatter = np.diag(prior)
        for start in range(0, len(rows), _CHUNK_ROWS):
            chunk = rows[start : start + _CHUNK_ROWS].astype(np.float32)
            scatter += chunk.T @ chunk
        weights = np.linalg.solve(scatter, targets.T).T
    spread = np.sqrt(np.square(weights) @ variances)
    return np.ascontiguousarray(weights / np.maximum(spread, 1e-12)[:, None], np.float32)
