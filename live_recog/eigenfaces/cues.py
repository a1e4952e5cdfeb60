"""The cues: the few numbers about a face and an enrolled person from which the odds are worked out.

A template score alone cannot decide. A stranger in the light of an enrolled snapshot scores as high
as the right person does on another day. So the cues also say how alike the conditions are, how good
both pictures are, and what the gallery is like. `calibration.py` weighs them.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cascades.arrays import Array, products
from cascades.eight_bit import EightBit
from live_recog.eigenfaces.background import TRAITS, Background
from live_recog.eigenfaces.basis import unit
from live_recog.eigenfaces.templates import Templates

LIKENESSES = ("pixels", "detail", "shape", "conditions", "room")
"""Parts of a code whose cosine with a person's mean is a cue."""
_COMPARED = (*LIKENESSES, "cover")  # they follow each other in a code

RUNNER_UP, LOG_SNAPSHOTS, LOG_PEOPLE = 3, -2, -1
"""Where these are among the cues, in the classic method too."""
COVERED_IN_BOTH = -5 - 2 * len(TRAITS)
"""The cue that counts the places that are hidden in both pictures."""

# Mean codes are shorter where the snapshots vary more, so their length tells one sitting from many.
_SAMENESSES = ("fine", "conditions")
# In spreads of the background's scores: what chance alone often gives.
_ASYMMETRY_NOISE = 2.0
_RUNNER_UP_NOISE = 3.0
CLOSENESS = {"fine": 0.7, "coarse": 1.0, "asymmetry": 0.7}
"""How much each template score counts in finding the closest person."""
# People are picked by the most telling score alone. The rest are too far to be named or runner-up.
_LEAD, _CANDIDATES = "coarse", 40


@dataclass(frozen=True, eq=False)
class Comparison:
    """For each of n faces, its m closest people, closest first."""

    people: Array
    """(n, m)"""
    cues: Array
    """(n, m, cues)"""
    no_runner_up: float
    """What that cue would be if nobody else were close."""


def closest_first(
    closeness: Array, most: int, ruled_out: Array | None, floor: float
) -> tuple[Array, Array]:
    """For (n, people) closeness, the (n, most) closest, and how close each one's best rival is.

    Those who are `ruled_out` come last and are nobody's rival. No rival counts as below `floor`.
    """
    if ruled_out is not None:
        closeness = np.where(ruled_out, -np.inf, closeness)
    order = np.argsort(-closeness, axis=1, kind="stable")[:, : max(most, 2)]
    top = np.full((len(order), 2), floor, np.float32)
    best = closeness[np.arange(len(order))[:, None], order[:, :2]]
    top[:, : order.shape[1]] = np.maximum(best, floor)
    order = order[:, :most]
    return order, np.where(np.arange(order.shape[1]), top[:, :1], top[:, 1:])


@dataclass(frozen=True, eq=False)
class Comparer:
    templates: Templates
    background: Background
    _means: dict[int, Array] = field(default_factory=dict, init=False)

    def compare(self, codes: Array, most: int = 1, ruled_out: Array | None = None) -> Comparison:
        """People marked in `ruled_out`, (n, people), come last and are nobody's runner-up."""
        likeliest, parts = self._likeliest(codes), self.background.parts
        candidates = np.flatnonzero(likeliest.any(axis=0))
        scores = {}
        for name, weights in self.templates.weights.items():
            found = products(codes[:, parts[name]], weights[candidates])
            # An asymmetry's sign only says whether the picture is mirrored.
            scores[name] = np.abs(found) if name == "asymmetry" else found
        closeness = sum(
            CLOSENESS[name]
            * (np.maximum(score - _ASYMMETRY_NOISE, 0) if name == "asymmetry" else score)
            for name, score in scores.items()
        )
        out = (~likeliest if ruled_out is None else ruled_out | ~likeliest)[:, candidates]
        order, runner_up = closest_first(np.asarray(closeness), most, out, _RUNNER_UP_NOISE)
        people, faces = candidates[order], np.arange(len(codes))[:, None]
        cues = [*(score[faces, order] for score in scores.values()), runner_up]
        means = np.array([[self._mean_of(person) for person in few] for few in people.tolist()])
        compared = slice(parts[_COMPARED[0]].start, parts[_COMPARED[-1]].stop)
        starts = [parts[name].start - compared.start for name in _COMPARED]
        directions, of_people = np.split(means, [compared.stop - compared.start], axis=2)
        columns = [
            np.array(cues).transpose(1, 2, 0),
            np.add.reduceat(directions * codes[:, None, compared], starts, axis=2),
            codes[:, None, -len(TRAITS) :].repeat(people.shape[1], axis=1),
            of_people,
        ]
        return Comparison(people, np.concatenate(columns, 2, dtype=np.float32), _RUNNER_UP_NOISE)

    def _likeliest(self, codes: Array) -> Array:
        """(n, people): whether each person is one of each face's candidates."""
        if len(self.templates.counts) <= _CANDIDATES:
            return np.ones((len(codes), len(self.templates.counts)), bool)
        rough = self._lead.products(codes[:, self.background.parts[_LEAD]])
        return np.asarray(rough >= np.partition(rough, -_CANDIDATES)[:, -_CANDIDATES, None])

    @cached_property
    def _lead(self) -> EightBit:
        return EightBit(self.templates.weights[_LEAD])

    def _mean_of(self, person: int) -> Array:
        """Their `_COMPARED` parts, then the cues that do not depend on the face.

        It is worked out at first use, since most people in a large gallery are never the closest.
        """
        if person not in self._means:
            mean, parts = self.templates.means[person].astype(np.float32), self.background.parts
            counts = self.templates.counts
            self._means[person] = np.concatenate(
                [
                    *(unit(mean[parts[name]]) for name in LIKENESSES),
                    mean[parts["cover"]],
                    mean[-len(TRAITS) :],
                    [np.linalg.norm(mean[parts[name]]) for name in _SAMENESSES],
                    np.log([counts[person], len(counts)]),
                ],
                dtype=np.float32,
            )
        return self._means[person]
