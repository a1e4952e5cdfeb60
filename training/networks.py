"""Fitting a `Regressor` with scikit-learn."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from cascades.arrays import Array
from cascades.regressor import Regressor

_DECAY = 0.02


def fit_network(
    inputs: Array,
    targets: Array,
    units: int,
    epochs: int,
    weights: Array | None = None,
    seed: int = 0,
) -> Regressor:
    """For true or false `targets`, its outputs are log odds."""
    mean, kind = inputs.mean(axis=0), MLPClassifier if targets.dtype == bool else MLPRegressor
    network = kind(
        hidden_layer_sizes=(units,),
        batch_size=256,
        max_iter=epochs,
        alpha=_DECAY,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(inputs - mean, targets, sample_weight=weights)
    (first, second), (biases, offsets) = network.coefs_, network.intercepts_
    return Regressor(first.T, biases - mean @ first, second.T, offsets)


def mean_network(networks: Sequence[Regressor]) -> Regressor:
    return Regressor(
        np.vstack([each.first for each in networks]),
        np.hstack([each.biases for each in networks]),
        np.hstack([each.second for each in networks]) / len(networks),
        np.mean([each.offsets for each in networks], axis=0),
    )
