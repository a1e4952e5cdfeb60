"""From template scores to the odds that the closest person is the right one.

A stranger in the same light as an enrolled snapshot scores about as high as the right person does
on another day. So a logistic model discounts the coarse score, the one that light sways, wherever
shared conditions could explain it. docs/accuracy.md gives the fit and its left-out figures.
"""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from cascades.arrays import Array
from live_recog.eigenfaces.background import CHANNELS, Background
from live_recog.eigenfaces.templates import Templates

CALIBRATION = Path(__file__).parent / "weights" / "calibration.json"

Features = Literal["texture", "pixels"]
PARTS: dict[Features, tuple[str, ...]] = {"texture": tuple(CHANNELS), "pixels": ("pixels",)}

CUES = (
    "fine",
    "coarse",
    "asymmetry",
    "alike conditions",
    "coarse x alike conditions",
    "coarse x one sitting",
    "alike conditions / people",
    "runner-up",
    "constant",
)

# In spreads of the background's scores: what chance alone often gives.
_ASYMMETRY_NOISE = 2.0
_RUNNER_UP_NOISE = 3.0
# Snapshots from one sitting have about this sameness. Averaging them removes noise but keeps that
# day's light, so they attract strangers more than varied photos (0.5) or a single one (1.0) do.
_SITTING, _SITTING_REACH = 0.8, 0.3
_CANDIDATES = 40  # by coarse score alone; the rest are too far to be named or to be runner-up
_CALIBRATED_PEOPLE = 40  # the largest gallery in the fit
# Snapshots in the scoring sets average 0.57 or more a person, and those from cameras so poor that
# strangers passed 0.3 to 0.5. The slope holds the cameras of benchmarks/poor_cameras.py under 1%.
_CLEAR, _ODDS_PER_CLARITY = 0.6, 8.0
# Side light gives every face in a room the same asymmetry. Other people from that room cancel it,
# but a gallery of a few cannot. These are set on the galleries of benchmarks/one_room.py.
_FEW = 5
_SAME_LIGHT = (0.5, 0.7)  # "alike conditions", from no risk to the full risk
_UNCLEAR = (0.55, 0.65)  # clarity, from the full risk to none
_UNCLEAR_ODDS = 4.0  # shared among the people, of whom at least two are counted
_MOST_FROM_LIGHT = 14.0  # shared conditions do not explain a coarse score beyond this


@dataclass(frozen=True)
class Calibration:
    weights: tuple[float, ...]
    """One for each of `CUES`. Their sum is the log odds, given even odds beforehand."""
    shares: tuple[float, ...]
    """Percentages of strangers, ascending..."""
    thresholds: tuple[float, ...]
    """...and the score that let no more through in any of the fitted conditions."""

    def threshold(self, percent: float) -> float:
        return float(np.interp(math.log(percent), np.log(self.shares), self.thresholds))


@cache
def shipped_calibration(features: Features) -> Calibration:
    stored = json.loads(CALIBRATION.read_text(encoding="utf-8"))[features]
    return Calibration(**{name: tuple(values) for name, values in stored.items()})


def compare(codes: Array, templates: Templates, background: Background) -> tuple[Array, Array]:
    """For (n, code_size) codes: (n, m) candidate people, closest first, and their (n, m, len(CUES))
    cues. Everyone is a candidate, unless the gallery is large.
    """
    parts = {name: codes[:, background.parts[name]] for name in templates.weights}
    lead = "coarse" if "coarse" in parts else "pixels"
    coarse = _scores(parts.pop(lead), templates.weights[lead])
    people = coarse.shape[1]
    candidates = np.argsort(-coarse, axis=1)[:, :_CANDIDATES]
    coarse = np.take_along_axis(coarse, candidates, axis=1)
    raw = {
        name: np.array(
            [templates.weights[name][few] @ row for few, row in zip(candidates, rows, strict=True)]
        )
        for name, rows in parts.items()
    }
    nothing = np.zeros_like(coarse)
    fine = raw.get("fine", nothing)
    # Its sign only says whether the picture is mirrored.
    asymmetry = np.maximum(np.abs(raw.get("asymmetry", nothing)) - _ASYMMETRY_NOISE, 0)
    closeness = 0.7 * fine + coarse + 0.7 * asymmetry
    padded = np.column_stack([closeness, np.full((len(codes), 2), _RUNNER_UP_NOISE, np.float32)])
    second, best = np.partition(padded, -2, axis=1)[:, -2:].T[:, :, None]
    alike = np.maximum(raw["conditions"], 0)
    one_sitting = np.maximum(
        1 - ((templates.sameness[candidates] - _SITTING) / _SITTING_REACH) ** 2, 0
    )
    from_light = np.minimum(coarse, _MOST_FROM_LIGHT)
    cues = (
        fine,
        coarse,
        asymmetry,
        alike,
        from_light * alike,
        from_light * one_sitting,
        alike / people,  # other people from the same camera cancel its imprint
        np.where(closeness >= best, second, best),
        nothing + 1,
    )
    order = np.arange(len(codes))[:, None], np.argsort(-closeness, axis=1)
    return candidates[order], np.stack(cues, axis=-1)[order]


def guarded(cues: Array, people: Array, templates: Templates, background: Background) -> Array:
    """The cues of these candidate people, less the asymmetry that side light may have caused.

    The weights are fitted without this, so that it can only ever lower a score.
    """
    same_light = np.interp(cues[..., CUES.index("alike conditions")], _SAME_LIGHT, (0, 1))
    unclear = _unclear(templates.means[people, background.parts["clarity"].start])
    few = (_FEW / max(len(templates.means), _FEW)) ** 2
    cues = cues.copy()
    cues[..., CUES.index("asymmetry")] *= 1 - few * np.maximum(same_light, unclear)
    return cues


def wariness(templates: Templates, background: Background) -> Array:
    """(people,) log odds to take off each one's score, for risks beyond what the fit has seen."""
    clarity = templates.means[:, background.parts["clarity"].start].astype(np.float32)
    # Each further person is one more chance for a stranger to look like someone. The runner-up
    # cue covers about half of that, in galleries of up to 5,000 LFW people.
    crowding = 0.5 * math.log(max(len(clarity) / _CALIBRATED_PEOPLE, 1.0))
    # Without fine detail, a template is mostly the room's light, which strangers share.
    poor_camera = _ODDS_PER_CLARITY * (_CLEAR - clarity)
    one_room = _UNCLEAR_ODDS * _unclear(clarity) / max(len(clarity), 2)
    # These are separate ways to be wrong, and the likeliest one rules.
    return np.asarray(np.maximum(np.maximum(poor_camera, one_room), crowding))


def _unclear(clarity: Array) -> Array:
    return np.asarray(np.interp(clarity, _UNCLEAR, (1, 0)))


def _scores(rows: Array, weights: Array) -> Array:
    # A matrix product first copies all the weights, which costs more than a track's two rows do.
    return np.asarray(np.matvec(weights, rows) if len(rows) <= 4 else rows @ weights.T)


def confidence(score: float) -> float:
    """The chance that the closest person is right, if members and strangers are equally common."""
    return 0.5 + 0.5 * math.tanh(score / 2)
