"""One template a person, fitted against everyone else and against faces in general.

The snapshots' scatter is added to the background's. A person's template is their mean code,
whitened in the eigenbasis of that sum, so directions that the whole gallery shares (its camera,
its room) count for little. That is ridge regression, and one linear solve finds it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np

from cascades.arrays import Array
from live_recog.eigenfaces.background import CHANNELS, Background

# The background counts as this many snapshots, plus an even floor. Flat from 10 to 100.
_BACKGROUND_WEIGHT = 20.0
_FLOOR = 3.0
# Two snapshots whose asymmetry is this opposed are mirror images, as selfies often are.
_MIRRORED_BELOW = -0.1
_CHUNK_ROWS = 1024

MANY_SNAPSHOTS = 1000
"""From here on, it is cheaper to solve in the space of the codes than in that of the snapshots."""

Inverses = dict[str, Array]
"""For each part, the (k, k) inverse of the pooled scatter."""


@dataclass(frozen=True, eq=False)
class Templates:
    """Row i of every array is person i."""

    weights: dict[str, Array]
    """For each part, (people, k). Over faces in general, scores have mean 0 and spread 1."""
    means: Array
    """(people, code_size) float16 mean codes."""
    counts: Array
    """(people,) snapshots."""

    @classmethod
    def blank(cls, counts: Array, background: Background) -> Templates:
        """To be filled in place, since a large gallery has no memory to spare for copies."""
        sizes = {name: len(background.variances[background.parts[name]]) for name in CHANNELS}
        weights = {name: np.zeros((len(counts), k), np.float32) for name, k in sizes.items()}
        return cls(weights, np.zeros((len(counts), background.code_size), np.float16), counts)


def mean_codes(codes: Array, counts: Array, background: Background) -> Array:
    """`codes` is (n, code_size), grouped by person; person i has `counts[i]` rows."""
    means = np.empty((len(counts), codes.shape[1]), np.float16)
    asymmetry = background.parts["asymmetry"]
    for person, end in enumerate(np.cumsum(counts)):
        own = codes[end - counts[person] : end].astype(np.float32)
        own[own[:, asymmetry] @ own[0, asymmetry] < _MIRRORED_BELOW, asymmetry] *= -1
        means[person] = own.mean(axis=0)
    return means


def fit_templates(codes: Array, counts: Array, background: Background) -> Templates:
    """From codes that are grouped as for `mean_codes`."""
    templates = Templates.blank(np.asarray(counts), background)
    if len(codes) >= MANY_SNAPSHOTS:
        fit_many([(codes, counts)], templates, background)
        return templates
    templates.means[:] = mean_codes(codes, counts, background)
    for name, weights in templates.weights.items():
        span, prior = background.parts[name], _prior(background, name)
        rows = codes[:, span].astype(np.float32)
        np.divide(templates.means[:, span], prior, out=weights)
        _work_in(rows, rows / prior, weights, background.variances[span])
    return templates


def fit_many(
    batches: Iterable[tuple[Array, Array]], templates: Templates, background: Background
) -> Inverses:
    """Fills in `templates`, from the codes and the counts of some people after another."""
    scatters, done = {name: np.diag(_prior(background, name)) for name in CHANNELS}, 0
    for codes, counts in batches:
        templates.means[done : done + len(counts)] = mean_codes(codes, counts, background)
        done += len(counts)
        for chunk, (name, scatter) in product(_chunks(codes), scatters.items()):
            rows = chunk[:, background.parts[name]].astype(np.float32)
            scatter += rows.T @ rows
    inverses = {name: np.linalg.inv(scatter) for name, scatter in scatters.items()}
    none = np.empty((0, background.code_size), np.float32)
    add_snapshots(templates, inverses, none, np.arange(done), background)
    return inverses


def add_snapshots(
    templates: Templates, inverses: Inverses, codes: Array, changed: Array, background: Background
) -> None:
    """Makes `templates` and `inverses` what they would be if they had been fitted with `codes` too.

    The people in rows `changed` have new means, and no weights yet.
    """
    for name, weights in templates.weights.items():
        span = background.parts[name]
        for people in _chunks(changed):
            weights[people] = templates.means[people, span].astype(np.float32) @ inverses[name]
        rows = codes[:, span].astype(np.float32)
        scaled = rows @ inverses[name]
        gains = _work_in(rows, scaled, weights, background.variances[span])
        inverses[name] = inverses[name] - scaled.T @ gains


def _prior(background: Background, part: str) -> Array:
    variances = background.variances[background.parts[part]]
    return np.asarray(_BACKGROUND_WEIGHT * (variances + _FLOOR / len(variances)), np.float32)


def _work_in(rows: Array, scaled: Array, weights: Array, variances: Array) -> Array:
    """Adds `rows` to the scatter that `weights` were solved with, by the Woodbury identity, and
    brings each template to unit spread. `scaled` are the rows times that scatter's inverse.
    """
    gains = np.linalg.inv(scaled @ rows.T + np.eye(len(rows), dtype=np.float32)) @ scaled
    for chunk in _chunks(weights):
        chunk -= (chunk @ rows.T) @ gains
        chunk /= np.sqrt(np.square(chunk) @ variances).clip(1e-12)[:, None]
    return np.asarray(gains)


def _chunks(rows: Array) -> list[Array]:
    return [rows[start : start + _CHUNK_ROWS] for start in range(0, len(rows), _CHUNK_ROWS)]
