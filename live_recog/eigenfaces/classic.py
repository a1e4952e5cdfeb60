"""The classic method (Turk and Pentland, 1991): a basis from the snapshots, and the nearest in it.

It reads a face's pixels and nothing else. A face is given as the `classic` part of its code: its
coefficients on the eigenfaces of faces in general, and then its reconstruction error.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cascades.arrays import Array, products
from live_recog.eigenfaces.background import Background
from live_recog.eigenfaces.basis import Basis, unit
from live_recog.eigenfaces.cues import Comparison, closest_first

# Faces in general count as this many snapshots, since a few alone span too little to tell a
# stranger by. At 30, up to a third fewer people are named in their own room.
_BACKGROUND_WEIGHT = 300.0
_BANDS = 4


@dataclass(frozen=True, eq=False)
class NearestSnapshot:
    general: Basis
    """The eigenfaces of faces in general."""
    basis: Basis
    """Of the snapshots' coefficients on those."""
    snapshots: Array
    """(n, rank + 1), grouped by person."""
    counts: Array
    """(people,) snapshots."""

    @classmethod
    def fit(cls, snapshots: Array, counts: Array, general: Basis) -> NearestSnapshot:
        rank, snapshots = len(general.spread), snapshots.astype(np.float32)
        prior = Basis(np.zeros(rank, np.float32), np.eye(rank, dtype=np.float32), general.spread)
        basis = prior.refitted(snapshots[:, :-1], _BACKGROUND_WEIGHT, rank)
        return cls(general, basis, snapshots, counts)

    @cached_property
    def eigenfaces(self) -> Basis:
        """The basis that decides, in pixels."""
        components = self.basis.components @ self.general.components
        return Basis(self.general.rebuild(self.basis.mean), components, self.basis.spread)

    def compare(self, faces: Array, most: int = 1, ruled_out: Array | None = None) -> Comparison:
        """For (n, rank + 1) faces. People who are `ruled_out`, (n, people), come last."""
        directions = unit(self._places(faces))
        likenesses = products(directions, self._directions)
        nearest = np.maximum.reduceat(likenesses, self._starts, axis=1)
        people, runner_up = closest_first(nearest, most, ruled_out, 0.0)
        rows = np.array(
            [
                [self._nearest_of(person, own) for person in few]
                for few, own in zip(people.tolist(), likenesses, strict=True)
            ]
        )
        cues = [
            np.take_along_axis(nearest, people, axis=1),
            np.matvec(self._mean_directions[people], directions),
            # Unscaled, the leading eigenfaces count most, and they follow the light.
            np.matvec(unit(self.snapshots[rows, :-1]), unit(faces[:, :-1])),
            runner_up,
            # A mask or a shadow that both share matches only where it lies.
            np.sort(_likeness_within(self._bands, directions, self._directions[rows])),
            np.broadcast_to(self._traits(faces)[:, None], (*people.shape, 2)),
            self._traits(self.snapshots[rows]),
            self._of_people[people],
        ]
        return Comparison(people, np.dstack(cues).astype(np.float32), 0.0)

    def votes(self, row: Array, person: int) -> Array:
        """(d,) each pixel's share of a face's likeness to a person's nearest snapshot."""
        basis = self.eigenfaces
        place = basis.project(row) / basis.spread
        nearest = self._directions[self._nearest_of(person, self._directions @ place)]
        weights = nearest / basis.spread @ basis.components
        return np.asarray((row - basis.mean) * weights / np.linalg.norm(place))

    def _places(self, faces: Array) -> Array:
        """In standard deviations along each of the gallery's eigenfaces."""
        return np.asarray(self.basis.project(faces[:, :-1]) / self.basis.spread)

    def _nearest_of(self, person: int, likenesses: Array) -> int:
        start = self._starts[person]
        return int(start + likenesses[start : start + self.counts[person]].argmax())

    def _traits(self, faces: Array) -> Array:
        """(..., 2): how far out in face space faces are, and how far from it."""
        reach = np.linalg.norm(faces[..., :-1] / self.general.spread, axis=-1)
        return np.stack([np.log(reach), faces[..., -1]], axis=-1)

    @cached_property
    def _bands(self) -> Array:
        """(bands, rank, rank): the dot product of two places, over one band across the face."""
        bands = np.split(self.eigenfaces.components, _BANDS, axis=1)
        return np.array([band @ band.T for band in bands])

    @cached_property
    def _starts(self) -> Array:
        return np.asarray(np.cumsum(self.counts) - self.counts)

    @cached_property
    def _directions(self) -> Array:
        return unit(self._places(self.snapshots))

    @cached_property
    def _mean_directions(self) -> Array:
        return unit(self._means(self._directions))

    @cached_property
    def _of_people(self) -> Array:
        """(people, cues) that do not depend on the face."""
        return np.column_stack(
            [
                np.linalg.norm(self._means(self._directions), axis=1),
                np.log(self.counts),
                np.full(len(self.counts), np.log(len(self.counts))),
            ]
        )

    def _means(self, rows: Array) -> Array:
        return np.asarray(np.add.reduceat(rows, self._starts) / self.counts[:, None], np.float32)


def fit_classic(batches: Iterable[Array], counts: Array, background: Background) -> NearestSnapshot:
    """From batches of whole codes, of which only the `classic` part is kept."""
    span = background.parts["classic"]
    none = np.empty((0, span.stop - span.start), np.float32)
    snapshots = np.concatenate([none, *(codes[:, span].copy() for codes in batches)])
    return NearestSnapshot.fit(snapshots, counts, background.eigenfaces)


def _likeness_within(bands: Array, faces: Array, snapshots: Array) -> Array:
    """(n, m, bands) cosines between (n, rank) faces and their (n, m, rank) snapshots."""
    of_faces, of_snapshots = faces[:, None] @ bands[:, None], snapshots @ bands[:, None]
    lengths = np.vecdot(of_faces, faces[:, None]) * np.vecdot(of_snapshots, snapshots)
    cosines: Array = np.vecdot(of_faces, snapshots) / np.sqrt(lengths.clip(1e-12))
    return np.moveaxis(cosines, 0, -1)
