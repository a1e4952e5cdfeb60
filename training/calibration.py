"""Fits the model that turns cues into odds, and the threshold for each strictness."""

import math
import warnings
from collections import defaultdict
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from cascades.arrays import Array
from live_recog.eigenfaces.calibration import Calibration
from live_recog.eigenfaces.cues import LOG_SNAPSHOTS
from live_recog.recognition.decision import decide
from training.methods import Method
from training.trials import Trials
from training.workers import seeded_map

_SHARES = (1.0, 2.0, 5.0, 10.0, 20.0)
# These were chosen by the figures with each real set left out of the fit in turn.
_REAL_SHARE = 0.6  # of the fit's weight; more learns those few rooms by heart
_POOR_SHARE = 0.5  # of that
_STRANGER_WEIGHT = 5.0  # the fit should be best where few strangers pass
_NETWORKS, _UNITS, _EPOCHS = 6, 64, 20  # averaged, which steadies the scores of rare cases
_SAMPLES = 700_000  # for each network
_SAFE_ROOMS = 0.995
"""The share of simulated rooms in which a strictness holds. It holds in every real set too."""


def fit_calibration(trials: list[Trials], method: Method, seed: int) -> Calibration:
    cues = np.vstack([group.cues for group in trials])
    right = np.hstack([group.right for group in trials])
    chances, rng = _weights(trials), np.random.default_rng(seed)
    drawn = rng.choice(len(cues), (_NETWORKS, _SAMPLES), p=chances / chances.sum())
    samples = [(cues[rows], right[rows], method.risk(cues[rows])) for rows in drawn]
    layers = seeded_map(_fit_network, samples, seed)
    output = np.hstack([last[:-1] for _, last in layers]) / _NETWORKS
    bias = np.mean([last[-1] for _, last in layers]) + math.log(_STRANGER_WEIGHT)
    unset = Calibration(
        cues.min(axis=0),
        cues.max(axis=0),
        np.hstack([first for first, _ in layers], dtype=np.float32),
        np.append(output, bias).astype(np.float32),
        np.array((0.01, *_SHARES)),
        np.empty(0),
    )
    return replace(unset, thresholds=_thresholds(unset, trials))


def _weights(trials: list[Trials]) -> Array:
    """Each real set counts equally, shared between it as it is and as it was altered."""
    real = len({group.source for group in trials if group.source})
    totals: defaultdict[tuple[str | None, bool], float] = defaultdict(float)
    for group in trials:
        totals[group.source, group.simulated] += group.weights.sum()

    def share(group: Trials) -> float:
        if group.source is None:
            return 1 - _REAL_SHARE
        return _REAL_SHARE / real * (_POOR_SHARE if group.simulated else 1 - _POOR_SHARE)

    return np.hstack([t.weights * share(t) / totals[t.source, t.simulated] for t in trials])


def _fit_network(
    sample: tuple[Array, Array, Array], rng: np.random.Generator
) -> tuple[Array, Array]:
    """The two layers, each with its biases last, for cues as they are."""
    cues, right, risk = sample
    # At equal odds, more strangers pass where the snapshots are few, so there they count up to
    # double. That evens out the share that passes, which is what a strictness promises.
    risk = risk * (1 + np.exp(-cues[:, LOG_SNAPSHOTS]))
    weights = np.where(right, 1, _STRANGER_WEIGHT * risk)
    mean, spread = cues.mean(axis=0), cues.std(axis=0)
    network = MLPClassifier(
        (_UNITS,),
        "tanh",
        alpha=0.002,
        batch_size=512,
        learning_rate_init=0.004,
        max_iter=_EPOCHS,
        random_state=int(rng.integers(2**31)),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((cues - mean) / spread, right, sample_weight=weights / weights.mean())
    (first, last), (first_bias, last_bias) = network.coefs_, network.intercepts_
    first = first / spread[:, None]
    return np.vstack([first, first_bias - mean @ first]), np.append(last, last_bias)


def _thresholds(calibration: Calibration, trials: list[Trials]) -> Array:
    passing = 1 - np.array(_SHARES) / 100
    cuts = np.array([np.quantile(calibration.scores(t.cues[t.stranger]), passing) for t in trials])
    simulated = np.array([group.simulated for group in trials])
    found = np.vstack([np.quantile(cuts[simulated], _SAFE_ROOMS, axis=0), cuts[~simulated]]).max(0)
    # There are too few strangers to measure below 1%. In log odds, each e-fold costs one unit.
    return np.append(found[0] + math.log(100), found)


def outcomes(calibration: Calibration, group: Trials) -> tuple[float, float]:
    """The percentages of members named rightly and of strangers named, by default."""
    threshold, scores = calibration.threshold(1.0), calibration.scores(group.cues)
    named = np.array(
        [decide("someone", score, threshold).name is not None for score in scores.tolist()]
    )
    members, strangers = (
        100 * float(hits[rows] @ group.weights[rows] / max(group.weights[rows].sum(), 1))
        for hits, rows in (
            (named & group.right, ~group.stranger),
            (named, group.stranger),
        )
    )
    return members, strangers
