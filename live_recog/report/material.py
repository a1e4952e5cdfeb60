"""What every section of the report starts from: the faces, their pixels and their bases."""

from dataclasses import dataclass

import numpy as np

from cascades.arrays import Array
from live_recog.demo.scene import STRANGERS, photo
from live_recog.eigenfaces.basis import Basis, fit_basis
from live_recog.eigenfaces.features import pixels
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.labelled_faces import LabelledFaces
from live_recog.recognition.model import Model
from live_recog.recognition.reconstruction import eigenfaces_over_background
from live_recog.report.probes import Probe, read_probe

MOST_FACES = 2500
FEW_FACES = 30
"""Fewer than this span too little on their own, so the background is mixed in, as it is live."""


@dataclass(frozen=True, eq=False)
class Material:
    faces: LabelledFaces
    crops: Array
    rows: Array
    basis: Basis
    seen: Array
    """(n,) whether each face is in `partial_basis`."""
    partial_basis: Basis
    unseen: list[Probe]
    """Faces of people who are not in `partial_basis`."""
    probes: list[Probe]

    @classmethod
    def of(cls, faces: LabelledFaces, probes: list[Probe], analyser: FaceAnalyser) -> "Material":
        each = max(MOST_FACES // len(faces.names), 10)
        if len(faces.people) > MOST_FACES:
            faces = faces.subset(faces.limited(len(faces.names), each)[:MOST_FACES])
        crops = np.array([faces.crop(row) for row in range(len(faces.people))])
        rows = pixels(crops)
        seen = faces.people % 8 != 2
        unseen = [
            Probe(faces.names[faces.people[row]], crops[row], faces.codes[row].astype(np.float32))
            for row in np.flatnonzero(~seen)
        ]
        if not unseen:
            photos = [photo(subject, number) for subject in STRANGERS for number in range(1, 11)]
            found = [read_probe(path, analyser, False) for path in photos]
            unseen = [Probe("a stranger (ORL database)", each.crop, each.code) for each in found]
        return cls(
            faces,
            crops,
            rows,
            basis_of(rows, faces.model),
            seen,
            basis_of(rows[seen], faces.model),
            unseen,
            probes,
        )


def basis_of(rows: Array, model: Model) -> Basis:
    return fit_basis(rows) if len(rows) >= FEW_FACES else eigenfaces_over_background(rows, model)
