"""Fits the nine numbers that turn cues into odds, and the thresholds for each strictness.

Each scoring set is run as its protocol says, then with one person enrolled, then with one photo a
person; two are also run through a poorer camera. No face statistics are taken from these people.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.protocol import CROPPED, SETS, read_protocol
from cascades.arrays import Array
from enroll.photos import read_photo
from live_recog.eigenfaces.scoring import (
    CALIBRATION,
    CUES,
    PARTS,
    Calibration,
    Features,
    compare,
    confidence,
    guarded,
    wariness,
)
from live_recog.eigenfaces.templates import fit_templates
from live_recog.looking import Looker
from training.spoiling import Camera

_ALSO_SHRUNK = {"nuaa", "gatech"}
_POOR_CAMERA = Camera(scale=1 / 3, exposure=0.8, noise=2, jpeg_quality=70)
_SHARES = (1.0, 2.0, 5.0, 10.0, 20.0)
_STRANGER_WEIGHT = 10.0  # the fit should be best where few strangers pass
_SIDE_WEIGHT = 0.3  # of the solo and one-photo runs
# Added to each threshold, for what the runs do not show: a new set, and a few people with many
# snapshots each, where strangers score about half a unit higher.
_SAFETY = 1.0


@dataclass(frozen=True, eq=False)
class Run:
    """One row for each probe that has a face."""

    source: str
    title: str
    weight: float
    cues: Array
    guarded_cues: Array
    wariness: Array
    right: Array
    stranger: Array
    members: int

    def scores(self, weights: Array) -> Array:
        return np.asarray(self.guarded_cues @ weights - self.wariness)

    def cut(self, weights: Array, percent: float = 1.0) -> float:
        scores = np.sort(self.scores(weights)[self.stranger])[::-1]
        return float(scores[int(len(scores) * percent / 100)])

    def named(self, weights: Array, threshold: float) -> float:
        return float(100 * np.sum(self.right & (self.scores(weights) > threshold)) / self.members)

    def misnamed(self, weights: Array, threshold: float) -> float:
        return float(100 * np.mean(self.scores(weights)[self.stranger] > threshold))


def calibrate(data: Path, seed: int) -> None:
    looker, rng = Looker(), np.random.default_rng(seed)
    runs: dict[Features, list[Run]] = {features: [] for features in PARTS}
    for name in SETS:
        rows = read_protocol(data / name)
        for shrunk in (False, True)[: 1 + (name in _ALSO_SHRUNK)]:
            codes = []
            for row in rows:
                grey = read_photo(data / name / row["path"])
                grey = _POOR_CAMERA.shoot(grey, rng) if shrunk else grey
                looks = looker.looks(grey, name in CROPPED)
                codes.append(next((look.code for look in looks if look.is_face), None))
            for features in PARTS:
                runs[features] += _runs(
                    looker, name, name + " small" * shrunk, rows, codes, features
                )
    fitted = {features: asdict(fit_calibration(runs[features])) for features in PARTS}
    CALIBRATION.write_text(json.dumps(fitted, indent=1) + "\n", encoding="utf-8")
    _report(runs["texture"])


def _runs(
    looker: Looker,
    source: str,
    title: str,
    rows: list[dict[str, str]],
    codes: list[Array | None],
    features: Features,
) -> Iterator[Run]:
    halves = [sorted({row["person"] for row in rows if row["half"] == half}) for half in "ab"]
    solos = [[person] for person in sorted(halves[0] + halves[1])[:6]]
    found = [(row, code) for row, code in zip(rows, codes, strict=True) if code is not None]
    probes = np.array([code for row, code in found if row["role"] == "probe"])
    truth = np.array([row["person"] for row, _ in found if row["role"] == "probe"])
    for suffix, galleries, photos in (
        ("", halves, None),
        (", solo", solos, None),
        (", one photo", halves, 1),
    ):
        cues, safe, wary, right, stranger, members = [], [], [], [], [], 0
        for names in galleries:
            own = [
                [code for row, code in found if (row["role"], row["person"]) == ("enroll", name)][
                    :photos
                ]
                for name in names
            ]
            counts = np.array([len(person) for person in own])
            templates = fit_templates(np.vstack(own), counts, looker.background, PARTS[features])
            candidates, all_cues = compare(probes, templates, looker.background)
            closest = candidates[:, 0]
            cues.append(all_cues[:, 0])
            safe.append(guarded(cues[-1], closest, templates, looker.background))
            wary.append(wariness(templates, looker.background)[closest])
            right.append(np.array(names)[closest] == truth)
            stranger.append(~np.isin(truth, names))
            members += sum(row["role"] == "probe" and row["person"] in names for row in rows)
        weight = _SIDE_WEIGHT if suffix else 1.0
        yield Run(
            source,
            title + suffix,
            weight,
            np.vstack(cues),
            np.vstack(safe),
            np.hstack(wary),
            np.hstack(right),
            np.hstack(stranger),
            members,
        )


def fit_calibration(runs: list[Run]) -> Calibration:
    cues = np.vstack([run.cues for run in runs]).astype(float)
    right = np.hstack([run.right for run in runs])
    even = np.hstack(
        [
            run.weight * (run.right / run.right.sum() + run.stranger / run.stranger.sum())
            for run in runs
        ]
    )
    weights = _logistic(cues, right, even * np.where(right, 1, _STRANGER_WEIGHT))
    # Rescaled so that the score is the log odds when members and strangers are equally common.
    slope, offset = _logistic(np.column_stack([cues @ weights, cues[:, -1]]), right, even)
    weights = np.round(np.append(weights[:-1] * slope, weights[-1] * slope + offset), 4)
    cuts = [round(max(run.cut(weights, share) for run in runs) + _SAFETY, 3) for share in _SHARES]
    # There are too few strangers to measure below 1%. In log odds, each e-fold costs one unit.
    strictest = round(cuts[0] + math.log(100), 3)
    return Calibration(tuple(weights.tolist()), (0.01, *_SHARES), (strictest, *cuts))


def _logistic(inputs: Array, truth: Array, importance: Array) -> Array:
    weights = np.zeros(inputs.shape[1])
    for _ in range(20):
        chance = expit(inputs @ weights)
        curvature = (inputs.T * (importance * chance * (1 - chance))) @ inputs
        slope = inputs.T @ (importance * (truth - chance))
        weights += np.linalg.solve(curvature + 1e-6 * np.eye(len(weights)), slope)
    return weights


def _report(runs: list[Run]) -> None:
    shipped = fit_calibration(runs)
    print(dict(zip(CUES, shipped.weights, strict=True)), shipped.thresholds)
    print(f"{'':26}named@1%, named, misnamed: as shipped | with that set left out")
    left_out = {name: fit_calibration([run for run in runs if run.source != name]) for name in SETS}
    for run in runs:
        figures = []
        for calibration in (shipped, left_out[run.source]):
            weights, threshold = np.array(calibration.weights), calibration.threshold(1.0)
            figures.append(
                f"{run.named(weights, run.cut(weights)):6.1f}{run.named(weights, threshold):6.1f}"
                f"{run.misnamed(weights, threshold):5.1f}  (1% at {run.cut(weights):4.1f})"
            )
        print(f"{run.title:26}{' |'.join(figures)}")
    weights = np.array(shipped.weights)
    chance = np.hstack([list(map(confidence, run.scores(weights))) for run in runs])
    right = np.hstack([run.right for run in runs])
    even = np.hstack(
        [np.where(r.stranger, 1 / r.stranger.sum(), 1 / (~r.stranger).sum()) for r in runs]
    )
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 0.99), (0.99, 1)):
        band = (chance > low) & (chance <= high)
        shown, true = (np.average(values[band], weights=even[band]) for values in (chance, right))
        print(f"confidence {low} to {high}: {shown:.3f} shown, {true:.3f} right")
