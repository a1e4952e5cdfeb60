"""What every section of the report starts from: the faces, their pixels and who is plotted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.names import folded
from live_recog.eigenfaces.basis import Basis, fit_basis
from live_recog.eigenfaces.features import pixels
from live_recog.recognition.evaluation import sittings
from live_recog.recognition.labelled_faces import LabelledFaces
from live_recog.report.wording import part_of

MOST_FACES = 2500
"""The time to fit a basis grows with the cube of this."""
FEW_FACES = 30
"""Fewer span little on their own, so some studies are repeated with faces in general mixed in."""


@dataclass(frozen=True, eq=False)
class Plotted:
    """The faces that one figure has room for."""

    names: Sequence[str]
    rows: Array
    """(m,) ascending, into the material's faces."""
    people: Array
    """(m,) indices into `names`."""
    note: str
    """Says how many are left out, if any are."""


@dataclass(frozen=True, eq=False)
class Material:
    given: LabelledFaces
    faces: LabelledFaces
    """Those of `given` that are studied."""
    sittings: Array
    """(n,) equal for the faces of one person at one sitting, and for no others."""
    signatures: Array
    crops: Array
    rows: Array
    basis: Basis
    """Of `rows` and nothing else. A single face gives it no components."""
    chosen: Sequence[int]
    """The people to plot, ascending."""

    @classmethod
    def of(cls, given: LabelledFaces, chosen_names: Sequence[str] = ()) -> Material:
        # Sittings are found before the cut, which could take the middle out of a chain of copies.
        kept = given.limited(MOST_FACES, _people_named(given, chosen_names))
        faces = replace(given, takes=sittings(given)).subset(kept)
        crops = faces.crops(np.arange(len(kept)))
        rows = pixels(crops)
        return cls(
            given,
            faces,
            faces.people * len(given.people) + faces.takes,
            faces.model.background.signature(faces.codes),
            crops,
            rows,
            fit_basis(rows),
            _people_named(faces, chosen_names) or range(len(faces.names)),
        )

    def plotted(self, most_people: int, most_faces: int = MOST_FACES) -> Plotted:
        faces, first = self.faces, self.chosen[:most_people]
        rows = faces.limited(min(most_faces, int(np.isin(faces.people, first).sum())), first)
        shown, note = faces.subset(rows), ""
        if len(rows) < len(self.given.people):
            note = f"This figure uses {self.share_of_given(shown)}."
        if len(shown.names) < len(self.chosen):
            note += " Choose who is plotted with --person NAME."
        return Plotted(shown.names, rows, shown.people, note)

    def share_of_given(self, some: LabelledFaces) -> str:
        share = part_of(len(some.people), len(self.given.people), "face")
        if len(some.names) < len(self.given.names):
            share += f", from {part_of(len(some.names), len(self.given.names), 'person')}"
        return share

    def same_sitting(self, code: Array) -> Array:
        """(n,) whether each face is from a sitting that has this face or a near-copy of it."""
        model = self.faces.model
        copies = self.signatures @ model.background.signature(code) > model.likeness.same_sitting
        return np.isin(self.sittings, self.sittings[copies])


def _people_named(faces: LabelledFaces, names: Sequence[str]) -> list[int]:
    people = {folded(name): person for person, name in enumerate(faces.names)}
    for name in names:
        if folded(name) in map(folded, faces.faceless):
            raise LiveRecogError(f"{name} has no usable face to plot. Add a photo of them.")
        if folded(name) not in people:
            raise LiveRecogError(
                f"Nobody here is called {name!r}. Give --person a name such as {faces.names[0]!r}."
            )
    return sorted({people[folded(name)] for name in names})
